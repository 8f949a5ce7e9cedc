"""A checkpoint's forecasts as one table, with a row for each target, region and period."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from eupas.model.arrays import Ints
from eupas.model.forecast.answers import forecast_columns
from eupas.model.schemas.forecasts import ForecastRequest
from eupas.model.storage.checkpoint import Checkpoint

from .writers import region_columns


def forecast_table(
    checkpoint: Checkpoint, requests: Sequence[ForecastRequest]
) -> tuple[pa.Table, Ints]:
    """With the region of each row."""
    tables, regions = [], []
    for request in requests:
        rows = request.rows(checkpoint.city)
        each, sums = forecast_columns(checkpoint, request.target, rows, request.periods)
        figures = each | {f"sum_{name}": x for name, x in sums.items()}
        regions.append(np.repeat(rows, request.periods))
        columns = {name: x.take(regions[-1]) for name, x in region_columns(checkpoint.city).items()}
        columns["target"] = pa.repeat(request.target, len(regions[-1]))
        # Stored counts take the smallest type that holds them, which differs between targets.
        columns |= {n: x.astype(np.int64) if x.dtype.kind == "u" else x for n, x in figures.items()}
        tables.append(pa.table(columns))
    return pa.concat_tables(tables), np.concatenate(regions)
