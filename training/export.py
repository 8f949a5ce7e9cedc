"""A checkpoint's answers as one table, with a row for each region."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from eupas.model.analysis.clustering import cluster
from eupas.model.data.city import City
from eupas.model.forecast.answers import forecast_columns
from eupas.model.forecast.trends import trend_table
from eupas.model.schemas.base import Progress, no_progress
from eupas.model.storage.checkpoint import Checkpoint

from .export_columns import ESTIMATES, FORECAST, TRANSFERRED, TRENDS
from .writers import region_columns, writer_for


def export(
    checkpoint: Checkpoint,
    path: Path,
    k: int | None,
    contiguous: bool,
    progress: Progress = no_progress,
) -> None:
    """Write one row per region, in the format that the path's extension names."""
    write = writer_for(path, checkpoint.city)
    write(export_table(checkpoint, k, contiguous, progress), np.arange(len(checkpoint.city)))


def export_table(
    checkpoint: Checkpoint, k: int | None, contiguous: bool, progress: Progress = no_progress
) -> pa.Table:
    city = checkpoint.city
    columns = region_columns(city)
    columns["cluster"] = cluster(checkpoint.embeddings, city, k, contiguous, progress)
    for target, observed in city.targets.items():
        for figure in ESTIMATES:
            columns[f"{target}_{figure}"] = getattr(checkpoint.of_target(target), figure)
        columns[f"{target}_observed"] = pa.array(observed, from_pandas=True)  # NaN becomes null.
        if target in city.transferred:
            columns[f"{target}_{TRANSFERRED}"] = np.ones(len(city), dtype=bool)
        columns |= _forecast_columns(checkpoint, target) | _trend_columns(city, target)
    columns |= {f"embedding_{d}": values for d, values in enumerate(checkpoint.embeddings.T)}
    return pa.table(columns)


def _forecast_columns(checkpoint: Checkpoint, target: str) -> dict[str, pa.Array]:
    """For the next period."""
    if target not in checkpoint.forecasts:
        return {}
    found, _ = forecast_columns(checkpoint, target, range(len(checkpoint.city)), 1)
    unknown = np.isnan(checkpoint.city.targets[target])
    return {
        f"{target}_{end}": pa.array(found[name], mask=unknown) for end, name in FORECAST.items()
    }


def _trend_columns(city: City, target: str) -> dict[str, pa.Array]:
    if len(city.histories.get(target, ())) < 2:
        return {}
    found, columns = trend_table(city, target).regions, {}
    for name, field in TRENDS.items():
        values = found[field]
        nulls = ~np.isfinite(values) if values.dtype == float else None
        columns[f"{target}_{name}"] = pa.array(values, mask=nulls)
    return columns
