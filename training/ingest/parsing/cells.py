"""One sheet's columns as numbers, days and shapes, by the conventions that the sheet follows."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import partial

import numpy as np
import pyarrow as pa

from eupas.model.arrays import Array, Floats
from eupas.model.errors import EupasError

from ..readers.sheet import Sheet
from ..tally import Tally
from .dates import day_orders, parse_days
from .numbers import decimal_marks, parse_numbers
from .text import distinct, is_absent


class Cells:
    def __init__(self, sheet: Sheet, decimal: str | None, tally: Tally) -> None:
        self.sheet, self.tally, self._decimal = sheet, tally, decimal
        self._conventions: dict[tuple[str, object], set[str]] = {}

    def with_tally(self, tally: Tally) -> "Cells":
        """Shares what has been learned of the sheet's conventions."""
        other = copy(self)
        other.tally = tally
        return other

    def batches(self, names: Sequence[str]) -> Iterator[pa.RecordBatch]:
        for rows, batch in self.sheet.batches(names):
            self.tally.count_malformed(batch.malformed)
            yield rows

    def parse_numbers(self, rows: pa.RecordBatch, name: str, degrees: bool = False) -> Floats:
        """Leaves the tally alone."""
        return parse_numbers(rows[name], None if degrees else partial(self._decimal_mark, name))

    def numbers(self, rows: pa.RecordBatch, name: str) -> Floats:
        values = self.parse_numbers(rows, name)
        self.note_unreadable(rows, name, np.isnan(values), "number")
        return values

    def days(
        self, rows: pa.RecordBatch, name: str, pattern: str | None, keep: Callable[[Floats], Array]
    ) -> Floats:
        """The order of day and month is settled only if it changes what `keep` answers."""
        month_first, day_first = parse_days(rows[name], pattern)
        days = np.fmax(month_first, day_first)
        matters = (keep(month_first) != keep(day_first)) & ~np.isnan(month_first + day_first)
        if matters.any():
            orders = self._conventions_of(name, day_orders)
            if len(orders) != 1:
                raise EupasError(
                    f"In {self.sheet.name}, column {name!r} has dates like "
                    f"{rows[name][int(matters.argmax())].as_py()!r} that may put the day or the "
                    'month first. Add `format = "%d/%m/%Y"` or the like beside `from` and `to`.'
                )
            days = np.where(matters, day_first if "day" in orders else month_first, days)
        self.note_unreadable(rows, name, np.isnan(days), "date")
        return days

    def note_unreadable(self, rows: pa.RecordBatch, name: str, failed: Array, kind: str) -> None:
        if failed.any():
            texts, codes = distinct(rows[name].filter(failed))
            counts = zip(texts, np.bincount(codes), strict=True)
            written = ((text, count) for text, count in counts if not is_absent(text))
            self.tally.note_unreadable(unreadable(kind, name), written)

    def _decimal_mark(self, name: str, example: str) -> str:
        if self._decimal:
            return self._decimal
        marks = self._conventions_of(name, decimal_marks)
        if len(marks) == 1:
            return next(iter(marks))
        if not marks and self.sheet.separator == ",":
            return "."
        raise EupasError(
            f"In {self.sheet.name}, column {name!r} has numbers like {example!r}, where the mark "
            'may be decimal or separate thousands. Add `decimal = ","` or `decimal = "."`.'
        )

    def _conventions_of(self, name: str, detect: Callable[[pa.Array], set[str]]) -> set[str]:
        """What the whole column proves. Its first rows alone would depend on their order."""
        if (name, detect) not in self._conventions:
            batches = self.sheet.read([self.sheet.position(name)])
            self._conventions[name, detect] = {
                c for batch in batches for c in detect(batch.columns[0])
            }
        return self._conventions[name, detect]


def unreadable(kind: str, column: str) -> str:
    return f"no readable {kind} in column {column!r}"
