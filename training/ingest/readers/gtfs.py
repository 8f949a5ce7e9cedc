"""The stops of a GTFS feed, without the stations, entrances and path nodes listed among them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from eupas.model.arrays import Array

from ..parsing.text import distinct, is_absent, value_key
from .sheet import Batch, Sheet, Wanted

_TYPE = "location_type"


def only_stops(sheet: Sheet, wanted: Wanted) -> Sheet:
    """Any other sheet stays as it is, and so does this one for a section that names the type."""
    if not {"stop_id", "stop_lat", _TYPE}.issubset(sheet.columns) or wanted(_TYPE):
        return sheet
    at = sheet.position(_TYPE)
    others = sum(int((~_are_stops(batch.columns[0])).sum()) for batch in sheet.read([at]))

    def read(positions: Sequence[int]) -> Iterator[Batch]:
        for batch in sheet.read([at, *positions]):
            stops = _are_stops(batch.columns[0])
            yield replace(batch, columns=[column.filter(stops) for column in batch.columns[1:]])

    note = (
        f"Left out {others:,} stations, entrances and nodes of {sheet.name}, which are not stops. "
        f"To count them, name their types, as in `where.{_TYPE} = [1, 2]`."
    )
    columns = tuple("" if name == _TYPE else name for name in sheet.columns)
    notes = (note,) if others else ()
    return replace(sheet, columns=columns, read=read, notes=notes, left_out=others)


def _are_stops(types: pa.Array) -> Array:
    texts, codes = distinct(types)
    return np.array([is_absent(text) or value_key(text) == "0" for text in texts], bool)[codes]
