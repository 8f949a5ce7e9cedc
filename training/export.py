"""A checkpoint's answers as one table, with a row for each region."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from eupas.model.analysis.clustering import cluster
from eupas.model.arrays import Ints
from eupas.model.data.city import City
from eupas.model.forecast.answers import forecast_columns
from eupas.model.forecast.trends import trend_table
from eupas.model.storage.checkpoint import Checkpoint

from .writers import region_columns, writer_for

_TREND_COLUMNS = {
    "recent": "recent",
    "before": "before",
    "change": "change",
    "change_low": "lower",
    "change_high": "upper",
    "trend": "trend",
    "trend_relative": "relative_trend",
    "hot_spot": "hot_spot",
    "hot_spot_z": "hot_spot_z",
}
"""Each column's ending, and its field in the answer of `/trends`. None ends as another does, or
a target named `crime_change` would take a column from `crime`."""


def export(checkpoint: Checkpoint, path: Path, k: int | None, contiguous: bool) -> None:
    """Write one row per region, in the format that the path's extension names."""
    city, write = checkpoint.city, writer_for(path, checkpoint.city)
    clusters = cluster(checkpoint.embeddings, city, k, contiguous)
    write(_answers(checkpoint, clusters), np.arange(len(city)))


def _answers(checkpoint: Checkpoint, clusters: Ints) -> pa.Table:
    city = checkpoint.city
    columns = region_columns(city)
    columns["cluster"] = clusters
    for target, observed in city.targets.items():
        for figure in ("prediction", "median", "lower", "upper", "extrapolated"):
            columns[f"{target}_{figure}"] = getattr(checkpoint.of_target(target), figure)
        columns[f"{target}_observed"] = pa.array(observed, from_pandas=True)  # NaN becomes null.
        columns |= _forecast_columns(checkpoint, target) | _trend_columns(city, target)
    columns |= {f"embedding_{d}": values for d, values in enumerate(checkpoint.embeddings.T)}
    return pa.table(columns)


def _forecast_columns(checkpoint: Checkpoint, target: str) -> dict[str, pa.Array]:
    """For the next period. As with the trends, no name ends as another column's does."""
    if target not in checkpoint.forecasts:
        return {}
    found, _ = forecast_columns(checkpoint, target, range(len(checkpoint.city)), 1)
    names = {"": "prediction", "_low": "lower", "_high": "upper", "_period": "period"}
    unknown = np.isnan(checkpoint.city.targets[target])
    return {
        f"{target}_forecast{end}": pa.array(found[name], mask=unknown)
        for end, name in names.items()
    }


def _trend_columns(city: City, target: str) -> dict[str, pa.Array]:
    if len(city.histories.get(target, ())) < 2:
        return {}
    found, columns = trend_table(city, target).regions, {}
    for name, field in _TREND_COLUMNS.items():
        values = found[field]
        nulls = ~np.isfinite(values) if values.dtype == float else None
        columns[f"{target}_{name}"] = pa.array(values, mask=nulls)
    return columns
