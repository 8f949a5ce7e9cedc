"""Writes a table about regions, in the formats that notebooks and QGIS open."""

import json
import re
import shutil
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import pyogrio.errors
import pyogrio.raw
import pyogrio.util
import shapely

from eupas.model.arrays import Array, Ints
from eupas.model.data.city import City
from eupas.model.errors import EupasError, not_found
from eupas.model.storage.atomic import replacing

CSV_POINT = "_WKT_point_EPSG_4326"
"""A CSV file has nowhere else to state a CRS, and GDAL reads one from a column named like this."""

_FORMULA = re.compile(r"(?![+-]\d+(\.\d+)?\Z)\s*[=+\-@]")


def writer_for(path: Path, city: City) -> Callable[[pa.Table, Ints], None]:
    """By the path's extension. It takes a table, and the region of each of its rows."""
    extension = path.suffix.lower()
    if extension not in _WRITERS:
        raise not_found("file extension", path.suffix, _WRITERS)
    if city.geography is None and _WRITERS[extension] is _write_layer:
        raise EupasError(f"{city.name} has no polygons to put in {path}. Use .csv or .parquet.")

    def write(table: pa.Table, regions: Ints) -> None:
        shapes = city.geography.shapes[regions] if city.geography else None
        with replacing(path) as staged:
            if _WRITERS[extension] is _write_layer and pyogrio.util.vsi_path(staged) != str(staged):
                raise EupasError(
                    f"GDAL would misread the path {path}. Choose one without '!' or ';'."
                )
            if extension == ".gpkg" and path.is_file():
                _copy_geopackage(path, staged)
            _WRITERS[extension](table, shapes, staged)

    return write


def region_columns(city: City) -> dict[str, pa.Array]:
    columns = {"region_id": pa.array(city.ids)}
    if city.names:
        columns["name"] = pa.array(city.names)
    if city.synthetic:
        columns["synthetic"] = pa.repeat(True, len(city))
    return columns


def _write_csv(table: pa.Table, shapes: Array | None, path: Path) -> None:
    columns = {
        _inert(name): [*map(_inert, values.to_pylist())] if values.type == pa.string() else values
        for name, values in zip(table.column_names, table.columns, strict=True)
    }
    if shapes is not None:
        # A point, since a polygon's text can overflow a spreadsheet's cell.
        columns[CSV_POINT] = shapely.to_wkt(shapely.point_on_surface(shapes))
    pyarrow.csv.write_csv(pa.table(columns), path)


def _inert(text: str) -> str:
    """Text that a spreadsheet would run as a formula gains a leading apostrophe."""
    return f"'{text}" if _FORMULA.match(text) else text


def _write_parquet(table: pa.Table, shapes: Array | None, path: Path) -> None:
    if shapes is not None:
        # GeoParquet, whose default CRS is longitude and latitude on WGS 84.
        column = {"encoding": "WKB", "geometry_types": []}
        geo = {"version": "1.0.0", "primary_column": "geometry", "columns": {"geometry": column}}
        table = table.append_column("geometry", pa.array(shapely.to_wkb(shapes)))
        table = table.replace_schema_metadata({"geo": json.dumps(geo)})
    pyarrow.parquet.write_table(table, path)


def _write_layer(table: pa.Table, shapes: Array | None, path: Path) -> None:
    assert shapes is not None
    # A GeoPackage layer holds one type of geometry.
    parts, rows = shapely.get_parts(shapes, return_index=True)
    shapes = shapely.orient_polygons(shapely.multipolygons(parts, indices=rows))
    driver = "GPKG" if path.suffix.lower() == ".gpkg" else "GeoJSON"
    try:
        pyogrio.raw.write_arrow(
            table.append_column("geometry", pa.array(shapely.to_wkb(shapes))),
            path,
            driver=driver,
            geometry_name="geometry",
            geometry_type="MultiPolygon",
            crs="EPSG:4326",
        )
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError) as error:
        raise OSError(str(error)) from error
    if driver == "GeoJSON":
        with path.open("rb") as file:  # GDAL ignores a failure of its last write.
            file.seek(max(0, path.stat().st_size - 8))
            if not file.read().replace(b"\r", b"").endswith(b"\n]\n}\n"):
                raise OSError("the file was cut short")


def _copy_geopackage(path: Path, copy: Path) -> None:
    """For its other layers. SQLite first folds in any journal that a dead program left."""
    with closing(sqlite3.connect(path)) as database:
        try:
            database.execute("BEGIN IMMEDIATE")
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_NOTADB:
                raise OSError(str(error)) from error
    # SQLite would apply this log to the new file, and damage it.
    if Path(f"{path.resolve()}-wal").exists():
        raise EupasError(f"Another program, such as QGIS, is editing {path}. Close it there first.")
    shutil.copyfile(path, copy)


_WRITERS: dict[str, Callable[[pa.Table, Array | None, Path], None]] = {
    ".csv": _write_csv,
    ".parquet": _write_parquet,
    ".geojson": _write_layer,
    ".gpkg": _write_layer,
}
