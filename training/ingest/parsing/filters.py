"""The `where` of a section."""

from collections.abc import Iterator, Mapping
from datetime import date

import numpy as np
import pyarrow as pa

from eupas.model.arrays import Array, Floats
from eupas.model.errors import suggest

from ..spec import Condition
from ..tally import MISSING
from .cells import Cells
from .runs import Runs
from .text import distinct, value_key

_MAX_SUGGESTIONS = 5_000


class Filter:
    def __init__(self, where: Mapping[str, Condition]) -> None:
        self._where = where
        self._met: dict[str, set[str]] = {column: set() for column in where}
        self._seen: dict[str, list[str]] = {column: [] for column in where}
        self._runs: dict[str, Runs] = {}

    def mask(self, rows: pa.RecordBatch, cells: Cells) -> Array:
        """The rows to keep. One that a range cannot judge, for want of a value, is missing."""
        refused, unknown = np.zeros((2, len(rows)), dtype=bool)
        for column, condition in self._where.items():
            if condition.among is not None or condition.excluded:
                refused |= ~self._among(rows, column, condition)
            if condition.start is not None or condition.end is not None:
                inside, absent = _in_range(rows, column, condition, cells)
                refused |= ~inside & ~absent
                unknown |= absent
        cells.tally.filtered += int(refused.sum())
        cells.tally.missing += int((unknown & ~refused).sum())
        return np.asarray(~(refused | unknown))

    def end_sheet(self, name: str) -> None:
        for column, runs in self._runs.items():
            runs.check(column, name)
        self._runs.clear()

    def unmet(self) -> Iterator[str]:
        """A sentence for each listed value that no row had, which is often a misspelling."""
        for column, condition in self._where.items():
            for value in (*(condition.among or ()), *condition.excluded):
                if value_key(value) not in self._met[column]:
                    hint = suggest(value, self._seen[column])
                    yield f"No row has {value!r} in column {column!r}. {hint}"

    def _among(self, rows: pa.RecordBatch, column: str, condition: Condition) -> Array:
        texts, codes = distinct(rows[column])
        keys = [value_key(text) for text in texts]
        among, excluded = (
            set(map(value_key, v)) for v in (condition.among or (), condition.excluded)
        )
        self._met[column] |= (among | excluded).intersection(keys)
        self._seen[column] = sorted({*self._seen[column], *texts})[:_MAX_SUGGESTIONS]
        if among and "" not in among | excluded:
            numbers = np.array([abs(hash(key)) if key else MISSING for key in keys], np.int64)
            self._runs.setdefault(column, Runs()).add(numbers[codes])
        kept = [(condition.among is None or key in among) and key not in excluded for key in keys]
        return np.array(kept, dtype=bool)[codes]


def _in_range(
    rows: pa.RecordBatch, column: str, condition: Condition, cells: Cells
) -> tuple[Array, Array]:
    """Which rows are in the range, ends included, and which have no value."""
    ends = condition.start, condition.end
    start, end = (bound.toordinal() if isinstance(bound, date) else bound for bound in ends)

    def inside(values: Floats) -> Array:
        return (values >= (-np.inf if start is None else start)) & (
            values <= (np.inf if end is None else end)
        )

    if any(isinstance(bound, date) for bound in ends):
        values = cells.days(rows, column, condition.format, inside)
    else:
        values = cells.numbers(rows, column)
    return inside(values), np.isnan(values)
