"""GeoJSON, shapefiles, GeoPackages and other layers, through GDAL."""

import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import pyarrow as pa
import pyogrio
from pyogrio.util import vsi_path

from eupas.model.errors import EupasError, suggest

from ..parsing.text import clean
from ..spec import GEOMETRY, Source
from .files import File
from .sheet import Batch, NotUtf8Error, Sheet, Wanted


def open_layers(file: File, source: Source, wanted: Wanted) -> list[Sheet]:
    path = _for_gdal(file, source.encoding)
    with _opening():
        names = [str(name) for name, _ in pyogrio.list_layers(path)]
    if source.layer and source.layer not in names:
        hint = suggest(source.layer, names)
        raise EupasError(f"{file.name} has no layer {source.layer!r}. {hint}")
    return [
        _sheet(f"{file.name}[{name}]" if len(names) > 1 else file.name, path, name, file, source)
        for name in ([source.layer] if source.layer else names)
    ]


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


def _sheet(name: str, path: str | bytes, layer: str, file: File, source: Source) -> Sheet:
    options = {
        "layer": None if isinstance(path, bytes) else layer,
        "encoding": source.encoding if file.suffix == ".shp" else None,
    }
    with _opening():
        info = pyogrio.read_info(path, **options)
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
            datetime_as_string=True,
            **options,
        )
        with ExitStack() as stack:
            with _opening():
                _, reader = stack.enter_context(opener)
            while (batch := _next_batch(reader)) is not None:
                done += batch.num_rows
                columns = [_checked(batch[field], name, field) for field in chosen]
                yield Batch(columns, done / max(info["features"], done, 1))

    return Sheet(name, tuple(map(clean, [*fields, *key, *shapes])), read, shapes, part=layer)


def _next_batch(reader: pa.RecordBatchReader) -> pa.RecordBatch | None:
    with _opening():
        return next(reader, None)


def _key_column(path: str | bytes, info: dict[str, Any]) -> list[str]:
    """GDAL keeps a package's primary key, or numbered GeoJSON features' ids, out of the fields."""
    if info["driver"] == "GPKG":
        return [info["fid_column"]] if info["fid_column"] else []
    if info["driver"] != "GeoJSON" or "id" in info["fields"] or info["geometry_type"] == "Point":
        return []
    with _opening():
        ids = pyogrio.read_bounds(path, max_features=10)[0]
    return [] if list(ids) == list(range(len(ids))) else ["id"]


def _checked(column: pa.Array, name: str, field: str) -> pa.Array:
    try:
        column.validate(full=True)
    except pa.ArrowInvalid:
        raise NotUtf8Error(name, f"column {field!r}") from None
    return column.storage if isinstance(column, pa.ExtensionArray) else column


@contextmanager
def _opening() -> Iterator[None]:
    """Keep GDAL off the network, and quiet about faults in shapes, which the report names."""
    # A file can make GDAL fetch an address, such as a CRS given as a link. No request gets past a
    # proxy whose scheme does not exist, as long as no host is exempt from it.
    pyogrio.set_gdal_config_options(
        dict.fromkeys(["GDAL_HTTP_PROXY", "GDAL_HTTPS_PROXY"], "no://x")
    )
    exempt = {name: os.environ.pop(name) for name in ("no_proxy", "NO_PROXY") if name in os.environ}
    try:
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            yield
    finally:
        os.environ.update(exempt)
