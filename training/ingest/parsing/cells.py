"""One sheet's columns as numbers, days and shapes, by the conventions that the sheet follows."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
import pyarrow as pa

from eupas.model.arrays import Array, Floats
from eupas.model.errors import EupasError

from ..readers.sheet import Sheet
from ..spec import Source
from ..tally import Tally
from .dates import day_orders, parse_days
from .numbers import decimal_marks, parse_numbers
from .text import distinct, is_absent


class Cells:
    def __init__(self, sheet: Sheet, source: Source, tally: Tally) -> None:
        self.sheet, self.source, self.tally = sheet, source, tally
        self._proofs: dict[tuple[str, object], set[str]] = {}

    def batches(self, names: Sequence[str]) -> Iterator[tuple[pa.RecordBatch, float]]:
        """Rows under the names asked for, and the share of the sheet that has been read."""
        names = list(dict.fromkeys(names))
        for batch in self.sheet.read([self.sheet.position(name) for name in names]):
            lines = ((line, 1) for line in batch.malformed)
            self.tally.note_unreadable("more cells than the header", lines)
            self.tally.missing += len(batch.malformed)
            yield pa.record_batch(list(batch.columns), names=names), batch.share_read

    def numbers(self, rows: pa.RecordBatch, name: str, degrees: bool = False) -> Floats:
        values = parse_numbers(rows[name], None if degrees else partial(self._decimal_mark, name))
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
            orders = self._proven(name, day_orders)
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
        if self.source.decimal:
            return self.source.decimal
        marks = self._proven(name, decimal_marks)
        if len(marks) == 1:
            return next(iter(marks))
        if not marks and self.sheet.separator == ",":
            return "."
        raise EupasError(
            f"In {self.sheet.name}, column {name!r} has numbers like {example!r}, where the mark "
            'may be decimal or separate thousands. Add `decimal = ","` or `decimal = "."`.'
        )

    def _proven(self, name: str, proofs: Callable[[pa.Array], set[str]]) -> set[str]:
        """What the whole column proves. Its first rows alone would depend on their order."""
        if (name, proofs) not in self._proofs:
            batches = self.sheet.read([self.sheet.position(name)])
            self._proofs[name, proofs] = {p for batch in batches for p in proofs(batch.columns[0])}
        return self._proofs[name, proofs]


def unreadable(kind: str, column: str) -> str:
    return f"no readable {kind} in column {column!r}"
