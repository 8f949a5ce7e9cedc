"""One sheet's columns as numbers, days and shapes, by the conventions that the sheet follows."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from eupas.model.arrays import Array, Floats
from eupas.model.errors import EupasError

from ..readers.sheet import Sheet
from ..tally import Tally
from . import dates, no_data
from .numbers import decimal_marks, parse_numbers
from .text import distinct, is_absent

Fact = TypeVar("Fact")


class Cells:
    def __init__(self, sheet: Sheet, decimal: str | None, tally: Tally) -> None:
        self.sheet, self.tally, self._decimal = sheet, tally, decimal
        self._evidence: dict[tuple[str, object], set[Any]] = {}

    def with_tally(self, tally: Tally) -> "Cells":
        """Shares what has been learned of the sheet's conventions."""
        other = copy(self)
        other.tally = tally
        return other

    def batches(self, names: Sequence[str]) -> Iterator[pa.RecordBatch]:
        for rows, batch in self.sheet.batches(names):
            self.tally.count_malformed(batch.malformed, self.sheet.name)
            yield rows

    def parse_numbers(self, rows: pa.RecordBatch, name: str, degrees: bool = False) -> Floats:
        """Leaves the tally alone."""
        return parse_numbers(rows[name], None if degrees else partial(self._decimal_mark, name))

    def numbers(self, rows: pa.RecordBatch, name: str) -> Floats:
        """NaN for a blank, a mark such as (X), and a code such as -9999."""
        values = self.parse_numbers(rows, name)
        self.note_unreadable(rows, name, np.isnan(values), "number")
        coded, doubtful = no_data.codes(values)
        if doubtful.any():
            figures = self.evidence(name, no_data.extremes)
            coded[doubtful] = no_data.stand_apart(values[doubtful], figures)
        self.note_unreadable(rows, name, coded, "number", marks=True)
        values[coded] = np.nan
        return values

    def days(
        self, rows: pa.RecordBatch, name: str, pattern: str | None, keep: Callable[[Floats], Array]
    ) -> Floats:
        """The column's layout is settled only if it changes what `keep` answers."""
        readings = dates.readings(rows[name], pattern)
        days, doubtful = _agreed(readings, keep)
        if doubtful.any():
            out = dates.ruled_out(self.evidence(name, dates.evidence))
            left = {k: np.where(k in out, np.nan, found) for k, found in readings.items()}
            settled, still = _agreed(left, keep)
            days = np.where(doubtful, settled, days)
            if (doubtful := doubtful & (still | np.isnan(settled))).any():
                at = int(doubtful.argmax())
                example = rows[name][at].as_py()
                layouts = [k for k in readings if not np.isnan(left[k][at])] or list(readings)
                options = " or ".join(f'"{dates.spelt_like(k, str(example))}"' for k in layouts)
                raise EupasError(
                    f"In {self.sheet.name}, column {name!r} has dates like {example!r} that can be "
                    f"read in several ways. Give their `format`, {options}, beside `from` and "
                    "`to`, or in `time = { column = ..., format = ... }`."
                )
        self.note_unreadable(rows, name, np.isnan(days), "date")
        blank = dates.are_placeholders(days)
        self.note_unreadable(rows, name, blank, "date", marks=True)
        return np.where(blank, np.nan, days)

    def note_unreadable(
        self, rows: pa.RecordBatch, name: str, failed: Array, kind: str, marks: bool = False
    ) -> None:
        """`marks` says that all these cells stand for no data."""
        if failed.any():
            texts, codes = distinct(rows[name].filter(failed))
            counts = zip(texts, np.bincount(codes), strict=True)
            written = [(text, count) for text, count in counts if not is_absent(text)]
            misread = sum(n for text, n in written if not (marks or no_data.is_mark(text)))
            self.tally.note_unreadable(unreadable(kind, name), written, {self.sheet.name: misread})

    def _decimal_mark(self, name: str, example: str) -> str:
        if self._decimal:
            return self._decimal
        marks = self.evidence(name, decimal_marks)
        if len(marks) == 1:
            return next(iter(marks))
        if not marks and self.sheet.separator == ",":
            return "."
        raise EupasError(
            f"In {self.sheet.name}, column {name!r} has numbers like {example!r}, where the mark "
            'may be decimal or separate thousands. Add `decimal = ","` or `decimal = "."`.'
        )

    def evidence(self, name: str, detect: Callable[[pa.Array], set[Fact]]) -> set[Fact]:
        """What the whole column shows. Its first rows alone would depend on their order."""
        if (name, detect) not in self._evidence:
            batches = self.sheet.read([self.sheet.position(name)])
            self._evidence[name, detect] = {
                fact for batch in batches for fact in detect(batch.columns[0])
            }
        return self._evidence[name, detect]


def _agreed(readings: dates.Readings, keep: Callable[[Floats], Array]) -> tuple[Floats, Array]:
    """One reading of each cell, and whether `keep` answers otherwise for another."""
    days = np.fmax.reduce(list(readings.values()))
    doubtful = np.zeros(len(days), dtype=bool)
    for other in readings.values():
        if (differs := other < days).any():
            doubtful[differs] |= keep(other[differs]) != keep(days[differs])
    return days, doubtful


def unreadable(kind: str, column: str) -> str:
    return f"no readable {kind} in column {column!r}"
