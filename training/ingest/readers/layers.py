"""Shapefiles, GeoPackages, KML and other layers, through GDAL."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from fnmatch import fnmatch
from typing import Any

import pyarrow as pa
import pyogrio
from pyogrio.errors import DataLayerError
from pyogrio.util import vsi_path

from eupas.model.errors import EupasError, suggest

from ..parsing.text import clean
from ..spec import ReadOptions
from . import gdal
from .archive import check_held_whole
from .file import File
from .sheet import GEOMETRY, Batch, NotUtf8Error, Sheet, SheetMaker, with_fixed_header

_BATCH_ROWS = 8_192
"""Few, since each may be a polygon of thousands of vertices."""
_KML_STYLE = {"altitudeMode", "tessellate", "extrude", "visibility", "drawOrder", "icon"}
_CUT_SHORT = re.compile(r"(?i)fread|fseek|pars(e|ing)|unterminated|cannot read|malformed|eof")
"""GDAL reports these and goes on, as it does for a single faulty shape, which is only missing."""


def open_layers(file: File, options: ReadOptions) -> list[SheetMaker]:
    if file.suffix == ".kmz":
        check_held_whole(file)
    encoding = options.encoding if file.suffix == ".shp" else None
    return list(map(with_fixed_header, layers(file, for_gdal(file), options, encoding=encoding)))


def for_gdal(file: File) -> str | bytes:
    if file.gzipped:
        return file.unpacked()
    path = file.in_gdal
    # pyogrio takes a name with ! or ; for an address, unless it has a /vsi prefix.
    return path if vsi_path(path) == path else f"/vsisubfile/0,{path}"


def layers(file: File, path: str | bytes, options: ReadOptions, **opening: Any) -> list[Sheet]:
    """Those that `options.layer` names. `opening` goes to pyogrio."""
    with gdal.guarded():
        names = [str(name) for name, _ in pyogrio.list_layers(path)]
    # Two folders of a KML file may have one name.
    repeats = Counter(names)
    names = [f"{name} ({i + 1})" if repeats[name] > 1 else name for i, name in enumerate(names)]
    pattern = options.layer or "*"
    chosen = [pattern] if pattern in names else [name for name in names if fnmatch(name, pattern)]
    if options.layer and not chosen:
        raise EupasError(f"{file.name} has no layer {pattern!r}. {suggest(pattern, names)}")
    sheets = []
    for layer in chosen:
        name = f"{file.name}[{layer}]" if len(names) > 1 else file.name
        sheet = _sheet(name, file, path, {"layer": names.index(layer), **opening})
        sheets += [replace(sheet, part=layer)] if sheet else []
    return sheets


def _sheet(name: str, file: File, path: str | bytes, opening: dict[str, Any]) -> Sheet | None:
    with gdal.guarded():
        info = pyogrio.read_info(path, **opening)
    fields, driver = [str(field) for field in info["fields"]], info["driver"]
    if "KML" in driver:
        if not info["features"]:
            return None
        fields = [field for field in fields if field not in _KML_STYLE]
    # GDAL keeps a database's primary key out of the fields.
    key = [info["fid_column"]] if info["fid_column"] not in ("", *fields) else []
    shapes = {GEOMETRY: info["crs"]} if info["geometry_type"] else {}
    stored = [*fields, *key, info["geometry_name"] or "wkb_geometry"]

    def read(positions: Sequence[int]) -> Iterator[Batch]:
        chosen, done = [stored[i] for i in positions], 0
        # GDAL leaves fields out without regard to case, so `Type` needs `type` beside it.
        folded = {field.lower() for field in chosen}
        columns = [field for field in fields if field.lower() in folded]
        for batch in stream(path, columns=columns, return_fids=bool(key), **opening):
            done += batch.num_rows
            values = [as_stored(batch[field], name, field) for field in chosen]
            yield Batch(values, done / max(info["features"], done, 1))
        # A shapefile's count includes the records that were deleted from it.
        if done < info["features"] and file.suffix != ".shp":
            raise DataLayerError(f"only {done:,} of its {info['features']:,} rows are there")

    return Sheet(name, tuple(map(clean, [*fields, *key, *shapes])), read, shapes)


def stream(path: str | bytes, **opening: Any) -> Iterator[pa.RecordBatch]:
    """GDAL's settings hold only during each step, since the caller runs between them."""
    opener = pyogrio.open_arrow(
        path, use_pyarrow=True, datetime_as_string=True, batch_size=_BATCH_ROWS, **opening
    )
    with ExitStack() as stack:
        with gdal.guarded():
            _, reader = stack.enter_context(opener)
        while True:
            with gdal.guarded() as failures:
                batch = next(reader, None)
            for failure in filter(_CUT_SHORT.search, failures):
                raise DataLayerError(failure)
            if batch is None:
                return
            yield batch


def as_stored(column: pa.Array, name: str, field: str) -> pa.Array:
    if isinstance(column, pa.DictionaryArray):
        return column.indices  # GDAL puts a coded domain's labels in place of the codes.
    try:
        column.validate(full=True)
    except pa.ArrowInvalid:
        raise NotUtf8Error(name, f"column {field!r}") from None
    return column.storage if isinstance(column, pa.ExtensionArray) else column
