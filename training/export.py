"""A checkpoint's answers as one table, in the formats that notebooks and QGIS open."""

import json
import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import pyogrio.errors
import pyogrio.raw
import pyogrio.util
import shapely

from eupas.model.analysis.clustering import cluster
from eupas.model.arrays import Ints
from eupas.model.data.city import City
from eupas.model.errors import EupasError, not_found
from eupas.model.forecast.trends import trend_table
from eupas.model.storage.checkpoint import Checkpoint

CSV_POINT = "_WKT_point_EPSG_4326"
"""A CSV file has nowhere else to state a CRS, and GDAL reads one from a column named like this."""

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

_FORMULA = re.compile(r"(?![+-]\d+(\.\d+)?\Z)\s*[=+\-@]")


def export(checkpoint: Checkpoint, path: Path, k: int | None, contiguous: bool) -> None:
    """Write one row per region, in the format that the path's extension names."""
    city, extension = checkpoint.city, path.suffix.lower()
    if extension not in _WRITERS:
        raise not_found("file extension", path.suffix, _WRITERS)
    if city.geography is None and _WRITERS[extension] is _write_layer:
        raise EupasError(f"{city.name} has no polygons to put in {path}. Use .csv or .parquet.")
    table = _answers(checkpoint, cluster(checkpoint.embeddings, city, k, contiguous))
    path.parent.mkdir(parents=True, exist_ok=True)
    _WRITERS[extension](table, city, path)


def _answers(checkpoint: Checkpoint, clusters: Ints) -> pa.Table:
    city = checkpoint.city
    columns = {"region_id": pa.array(city.ids)}
    if city.names:
        columns["name"] = pa.array(city.names)
    if city.synthetic:
        columns["synthetic"] = pa.repeat(True, len(city))
    columns["cluster"] = clusters
    for target, observed in city.targets.items():
        for figure in ("prediction", "median", "lower", "upper", "extrapolated"):
            columns[f"{target}_{figure}"] = getattr(checkpoint.of_target(target), figure)
        columns[f"{target}_observed"] = pa.array(observed, from_pandas=True)  # NaN becomes null.
        columns |= _trend_columns(city, target)
    columns |= {f"embedding_{d}": values for d, values in enumerate(checkpoint.embeddings.T)}
    return pa.table(columns)


def _trend_columns(city: City, target: str) -> dict[str, pa.Array]:
    if len(city.histories.get(target, ())) < 2:
        return {}
    found, columns = trend_table(city, target).regions, {}
    for name, field in _TREND_COLUMNS.items():
        values = found[field]
        nulls = ~np.isfinite(values) if values.dtype == float else None
        columns[f"{target}_{name}"] = pa.array(values, mask=nulls)
    return columns


def _write_csv(table: pa.Table, city: City, path: Path) -> None:
    columns = {
        _inert(name): [*map(_inert, values.to_pylist())] if values.type == pa.string() else values
        for name, values in zip(table.column_names, table.columns, strict=True)
    }
    if city.geography:
        # A point, since a polygon's text can overflow a spreadsheet's cell.
        columns[CSV_POINT] = shapely.to_wkt(shapely.point_on_surface(city.geography.shapes))
    pyarrow.csv.write_csv(pa.table(columns), path)


def _inert(text: str) -> str:
    """Text that a spreadsheet would run as a formula gains a leading apostrophe."""
    return f"'{text}" if _FORMULA.match(text) else text


def _write_parquet(table: pa.Table, city: City, path: Path) -> None:
    if city.geography:
        # GeoParquet, whose default CRS is longitude and latitude on WGS 84.
        column = {"encoding": "WKB", "geometry_types": []}
        geo = {"version": "1.0.0", "primary_column": "geometry", "columns": {"geometry": column}}
        table = table.append_column("geometry", pa.array(city.geography.wkb))
        table = table.replace_schema_metadata({"geo": json.dumps(geo)})
    pyarrow.parquet.write_table(table, path)


def _write_layer(table: pa.Table, city: City, path: Path) -> None:
    assert city.geography
    if pyogrio.util.vsi_path(path) != str(path):
        raise EupasError(f"GDAL would misread the path {path}. Choose one without '!' or ';'.")
    # A GeoPackage layer holds one type of geometry.
    parts, rows = shapely.get_parts(city.geography.shapes, return_index=True)
    shapes = shapely.orient_polygons(shapely.multipolygons(parts, indices=rows))
    try:
        pyogrio.raw.write_arrow(
            table.append_column("geometry", pa.array(shapely.to_wkb(shapes))),
            path,
            driver="GPKG" if path.suffix.lower() == ".gpkg" else "GeoJSON",
            geometry_name="geometry",
            geometry_type="MultiPolygon",
            crs="EPSG:4326",
        )
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError) as error:
        raise EupasError(f"Cannot write {path}: {error}") from error


_WRITERS: dict[str, Callable[[pa.Table, City, Path], None]] = {
    ".csv": _write_csv,
    ".parquet": _write_parquet,
    ".geojson": _write_layer,
    ".gpkg": _write_layer,
}
