"""Arrow's batches as a sheet, whether they come from Parquet or from memory."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from eupas.model.errors import EupasError

from ..parsing.text import clean
from .sheet import Batch, Sheet

BATCH_ROWS = 250_000


def arrow_sheet(
    name: str,
    schema: pa.Schema,
    metadata: Mapping[bytes, bytes] | None,
    rows: int,
    batches: Callable[[list[str]], Iterable[pa.RecordBatch]],
    native: Mapping[str, dict[str, Any]] | None = None,
) -> Sheet:
    """`metadata` may hold GeoParquet's, and `native` the same for columns whose type is a shape.

    `batches` streams at least the columns that it is given.
    """
    geo = json.loads((metadata or {}).get(b"geo", b"{}"))
    declared = {**(native or {}), **geo.get("columns", {})}
    # A struct's fields become columns, such as categories.primary in Overture's places.
    paths = [(field.name, *inner) for field in schema for inner in _inner_fields(field, declared)]
    names = [".".join(path) for path in paths]
    main_first = sorted(declared, key=lambda name: name != geo.get("primary_column"))
    shapes = {clean(name): _crs(declared[name]) for name in main_first if name in names}

    def read(positions: Sequence[int]) -> Iterator[Batch]:
        chosen, done = [names[i] for i in positions], 0
        for batch in batches(list(dict.fromkeys(chosen))):
            done += batch.num_rows
            columns = [_local(_plain(batch, paths[i], declared), name, names[i]) for i in positions]
            yield Batch(columns, done / max(rows, 1))

    return Sheet(name, tuple(map(clean, names)), read, shapes)


def _crs(column: dict[str, Any]) -> str | None:
    return json.dumps(crs) if isinstance(crs := column.get("crs"), dict) else crs


def _inner_fields(field: pa.Field, declared: dict[str, Any]) -> list[tuple[str, ...]]:
    nested = pa.types.is_struct(field.type) and field.name not in declared
    if not nested:
        return [()]
    return [(inner.name, *path) for inner in field.type for path in _inner_fields(inner, {})]


def _plain(batch: pa.RecordBatch, path: tuple[str, ...], declared: dict[str, Any]) -> pa.Array:
    column = pc.struct_field(batch[path[0]], list(path[1:])) if path[1:] else batch[path[0]]
    if isinstance(column, pa.ExtensionArray):
        column = column.storage
    if pa.types.is_dictionary(column.type):
        return column.dictionary_decode()
    if pa.types.is_string_view(column.type):
        return column.cast(pa.string())
    encoding = declared.get(path[0], {}).get("encoding", "WKB").upper()
    return column if encoding == "WKB" else _geoarrow_to_wkb(column, encoding)


def _local(column: pa.Array, sheet: str, name: str) -> pa.Array:
    """Times as their zone's clocks show them.

    Arrow looks for zones only among the system's, and Python also in the tzdata package.
    """
    if not (pa.types.is_timestamp(column.type) and column.type.tz):
        return column
    naive = column.cast(pa.timestamp(column.type.unit))
    # Clocks change on a quarter of an hour.
    seconds = naive.cast(pa.timestamp("s"), safe=False).cast(pa.int64()).fill_null(0).to_numpy()
    quarters = pc.dictionary_encode(seconds.clip(-(2**32), 2**33) // 900 * 900)
    try:
        times = quarters.dictionary.cast(pa.timestamp("s", column.type.tz)).to_pylist()
    except (pa.ArrowException, KeyError, ValueError):
        raise EupasError(
            f"In {sheet}, column {name!r} has the unknown time zone {column.type.tz!r}. "
            'Save it with a name like "America/New_York", or with none.'
        ) from None
    offsets = pa.array([time.utcoffset() for time in times], pa.duration("s"))
    return pc.add(naive, offsets.take(quarters.indices))


def _geoarrow_to_wkb(column: pa.Array, encoding: str) -> pa.Array:
    offsets, inner = [], column
    while not pa.types.is_struct(inner.type):
        offsets.append(np.asarray(inner.offsets))
        inner = inner.values
    xy = np.column_stack([inner.field(axis).to_numpy(zero_copy_only=False) for axis in "xy"])
    shapes = shapely.from_ragged_array(shapely.GeometryType[encoding], xy, offsets[::-1] or None)
    return pa.array(shapely.to_wkb(shapes), mask=np.asarray(column.is_null()))
