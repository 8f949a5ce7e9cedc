"""A pandas frame as a sheet. A column is converted only when it is read, and never changed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import shapely
from pandas.api.types import infer_dtype

from eupas.model.threads import taking_turns

from ..parsing.held_shapes import HeldShapes
from ..parsing.text import clean
from .arrow import BATCH_ROWS
from .sheet import Batch, Sheet

_FLAT = (pd.StringDtype, pd.CategoricalDtype)
_PEEKED = 200
"""Cells that show whether a column of objects holds shapes or dicts."""


@dataclass(frozen=True)
class _Column:
    values: pd.Series
    path: tuple[str, ...] = ()
    """The keys that lead to its values, in cells that are dicts."""
    held: HeldShapes | None = None

    def read(self, rows: slice) -> pa.Array:
        if self.held:
            return self.held.column(rows)
        values = self.values.iloc[rows]
        for key in self.path:
            values = pd.Series([_under(cell, key) for cell in values], dtype=object)
        return to_arrow(values)


def frame_sheet(
    name: str, columns: Sequence[tuple[str, pd.Series]], geometry: str | None = None
) -> Sheet:
    """`geometry` is the main one of the columns that hold shapes."""
    found = [entry for label, values in columns for entry in _expanded(label, values)]
    drawn = sorted(((label, c) for label, c in found if c.held), key=lambda e: e[0] != geometry)
    length = len(columns[0][1]) if columns else 0

    def read(positions: Sequence[int]) -> Iterator[Batch]:
        for start in range(0, length, BATCH_ROWS):
            rows = slice(start, min(start + BATCH_ROWS, length))
            yield Batch([found[i][1].read(rows) for i in positions], rows.stop / length)

    shapes = {label: _crs(column.values) for label, column in drawn}
    return Sheet(name, tuple(label for label, _ in found), read, shapes)


def column_name(label: object) -> str:
    """As text. The levels of a MultiIndex are joined by spaces."""
    return clean(" ".join(map(clean, label)) if isinstance(label, tuple) else label)


def _expanded(name: str, values: pd.Series) -> Iterator[tuple[str, _Column]]:
    """The keys of dicts become columns, as the fields of a struct in Parquet do."""
    objects = values.dtype.kind in "OV" and not isinstance(values.dtype, _FLAT)
    cells = _first_cells(values) if objects else []
    if values.dtype.name == "geometry" or (cells and all(map(_is_shape, cells))):
        with taking_turns():
            shapes = np.asarray(values, dtype=object)
        if values.dtype.name != "geometry":
            shapes = np.where(shapely.is_geometry(shapes), shapes, np.array(None))
        yield name, _Column(values, held=HeldShapes(shapes))
        return
    for path in _paths(cells):
        yield ".".join([name, *map(clean, path)]), _Column(values, path)


def _is_shape(cell: object) -> bool:
    return isinstance(cell, shapely.Geometry)


@taking_turns()
def _first_cells(values: pd.Series) -> list[Any]:
    first = values.iloc[:_PEEKED].dropna()
    return list(first if len(first) else values.dropna().iloc[:_PEEKED])


def _paths(cells: list[Any]) -> list[tuple[str, ...]]:
    if not (cells and all(isinstance(cell, dict) for cell in cells)):
        return [()]
    return [
        (key, *inner)
        for key in dict.fromkeys(key for cell in cells for key in cell)
        for inner in _paths([cell[key] for cell in cells if cell.get(key) is not None])
    ]


def _under(cell: object, key: str) -> object:
    return cell.get(key) if isinstance(cell, dict) else None


def _crs(values: pd.Series) -> str | None:
    crs = getattr(values.array, "crs", None)
    return None if crs is None else str(crs.to_json())


@taking_turns()
def to_arrow(values: pd.Series) -> pa.Array:
    """Plain values, as the readers of files give them. Times are as their zone's clocks show."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        codes = values.cat.codes.to_numpy()
        return to_arrow(pd.Series(values.cat.categories)).take(pa.array(codes, mask=codes < 0))
    if isinstance(values.dtype, pd.SparseDtype):
        values = values.sparse.to_dense()
    elif isinstance(values.dtype, pd.PeriodDtype):
        values = values.dt.to_timestamp()
    elif values.dtype.kind == "M" and _is_zoned(values.dtype):
        values = values.dt.tz_localize(None)
    elif values.dtype == object and infer_dtype(values) in ("datetime", "date"):
        # Arrow would move them all to the zone of the first.
        values = values.map(_on_the_clock, na_action="ignore")
    try:
        column = pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError, ValueError):  # Such as 8 beside "8a".
        return _as_text(values)
    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks()
    if pa.types.is_dictionary(column.type):
        return column.dictionary_decode()
    if pa.types.is_float16(column.type):
        return column.cast(pa.float32())
    if pa.types.is_string_view(column.type):
        return column.cast(pa.string())
    return _as_text(values) if isinstance(column, pa.ExtensionArray) else column


def _is_zoned(dtype: Any) -> bool:
    return getattr(getattr(dtype, "pyarrow_dtype", dtype), "tz", None) is not None


def _on_the_clock(when: object) -> str:
    return str(when.replace(tzinfo=None) if isinstance(when, datetime) else when)


def _as_text(values: pd.Series) -> pa.Array:
    return pa.array(list(map(clean, values)), pa.string(), mask=values.isna().to_numpy())
