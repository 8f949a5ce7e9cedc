"""GeoJSON, shapefiles, GeoPackages and other layers, through GDAL."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import pyarrow as pa
import pyogrio
from pyogrio.util import vsi_path

from eupas.model.errors import EupasError, suggest

from ..parsing.text import clean
from ..spec import ReadOptions
from . import gdal
from .file import File
from .sheet import GEOMETRY, Batch, NotUtf8Error, Sheet, SheetMaker, with_fixed_header


def open_layers(file: File, options: ReadOptions) -> list[SheetMaker]:
    path = _for_gdal(file, options.encoding)
    with _in_gdal():
        names = [str(name) for name, _ in pyogrio.list_layers(path)]
    if options.layer and options.layer not in names:
        hint = suggest(options.layer, names)
        raise EupasError(f"{file.name} has no layer {options.layer!r}. {hint}")
    sheets = [
        _sheet(f"{file.name}[{name}]" if len(names) > 1 else file.name, path, name, file, options)
        for name in ([options.layer] if options.layer else names)
    ]
    return list(map(with_fixed_header, sheets))


def _for_gdal(file: File, encoding: str | None) -> str | bytes:
    if encoding and "json" in file.suffix:
        return file.unpacked().decode(encoding).encode()
    if file.gzipped:
        return file.unpacked()
    path = str(file.path.absolute())
    if file.member:
        return f"/vsizip/{{{path}}}/{file.member}"
    # pyogrio takes a name with ! or ; for an address, unless it has a /vsi prefix.
    return path if vsi_path(path) == path else f"/vsisubfile/0,{path}"


def _sheet(name: str, path: str | bytes, layer: str, file: File, options: ReadOptions) -> Sheet:
    arguments = {
        "layer": None if isinstance(path, bytes) else layer,
        "encoding": options.encoding if file.suffix == ".shp" else None,
    }
    with _in_gdal():
        info = pyogrio.read_info(path, **arguments)
    fields = [str(field) for field in info["fields"]]
    key = _key_column(path, info)
    shapes = {GEOMETRY: info["crs"]} if info["geometry_type"] else {}

    def read(positions: Sequence[int]) -> Iterator[Batch]:
        geometry = info["geometry_name"] or "wkb_geometry"
        stored = [*fields, *(info["fid_column"] or "OGC_FID" for _ in key), geometry]
        chosen, done = [stored[i] for i in positions], 0
        opener = pyogrio.open_arrow(
            path,
            columns=[field for field in fields if field in chosen],
            return_fids=bool(key),
            use_pyarrow=True,
            batch_size=8_192,
            datetime_as_string=True,
            **arguments,
        )
        with ExitStack() as stack:
            with _in_gdal():
                _, reader = stack.enter_context(opener)
            while (batch := _next_batch(reader)) is not None:
                done += batch.num_rows
                columns = [_checked(batch[field], name, field) for field in chosen]
                yield Batch(columns, done / max(info["features"], done, 1))

    return Sheet(name, tuple(map(clean, [*fields, *key, *shapes])), read, shapes, part=layer)


def _next_batch(reader: pa.RecordBatchReader) -> pa.RecordBatch | None:
    with _in_gdal():
        return next(reader, None)


def _key_column(path: str | bytes, info: dict[str, Any]) -> list[str]:
    """GDAL keeps a package's primary key, or numbered GeoJSON features' ids, out of the fields."""
    if info["driver"] == "GPKG":
        return [info["fid_column"]] if info["fid_column"] else []
    if info["driver"] != "GeoJSON" or "id" in info["fields"] or info["geometry_type"] == "Point":
        return []
    with _in_gdal():
        ids = pyogrio.read_bounds(path, max_features=10)[0]
    return [] if list(ids) == list(range(len(ids))) else ["id"]


def _checked(column: pa.Array, name: str, field: str) -> pa.Array:
    try:
        column.validate(full=True)
    except pa.ArrowInvalid:
        raise NotUtf8Error(name, f"column {field!r}") from None
    return column.storage if isinstance(column, pa.ExtensionArray) else column


@contextmanager
def _in_gdal() -> Iterator[None]:
    with gdal.offline(), gdal.quiet():
        yield
