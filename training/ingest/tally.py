"""What became of each row of one input."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from eupas.model.arrays import Ints

from .report import InputReport, Repeated

MISSING, OUTSIDE = -2, -1
"""In place of a region's row: no usable place, and a place that is in no region."""


class Frequencies:
    """Counts of texts in bounded memory."""

    _KEPT = 50_000

    def __init__(self) -> None:
        self.total = 0
        self._counts: Counter[str] = Counter()

    def add(self, counts: Iterable[tuple[str, int]]) -> None:
        for text, count in counts:
            self._counts[text[:80]] += int(count)
            self.total += int(count)
        if len(self._counts) > 2 * self._KEPT:
            self._trim()

    def commonest(self, count: int = 10) -> list[Repeated]:
        self._trim()
        ranked = sorted(self._counts.items(), key=lambda item: (-item[1], item[0]))
        return [Repeated(value=text, rows=rows) for text, rows in ranked[:count]]

    def examples(self) -> str:
        return ", ".join(repr(entry.value) for entry in self.commonest(3))

    def _trim(self) -> None:
        # Dropping the rarest so far would make the result depend on the order of the rows.
        kept = sorted(self._counts, key=lambda text: (len(text), text))[: self._KEPT]
        self._counts = Counter({text: self._counts[text] for text in kept})


@dataclass
class Tally:
    placed: int = 0
    missing: int = 0
    outside: int = 0
    filtered: int = 0
    repeated: int | None = None
    """None unless ids are counted once."""
    files: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unmatched: Frequencies = field(default_factory=Frequencies)
    unreadable: dict[str, Frequencies] = field(default_factory=dict)
    """By a phrase that says what the cells should have been."""
    misread: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    """By the same phrase and then by sheet, how many of them are not marks of no data."""

    @property
    def rows(self) -> int:
        return self.placed + self.missing + self.outside + self.filtered + (self.repeated or 0)

    def count(self, regions: Ints) -> None:
        self.placed += int(np.count_nonzero(regions >= 0))
        self.missing += int(np.count_nonzero(regions == MISSING))
        self.outside += int(np.count_nonzero(regions == OUTSIDE))

    def count_malformed(self, lines: Sequence[str], sheet: str) -> None:
        counts = [(line, 1) for line in lines]
        self.note_unreadable("more cells than the header", counts, {sheet: len(lines)})
        self.missing += len(lines)

    def note_unreadable(
        self, what: str, counts: Sequence[tuple[str, int]], misread: Mapping[str, int]
    ) -> None:
        if counts:
            self.misread[what] += Counter(misread)
            self.unreadable.setdefault(what, Frequencies()).add(counts)

    def describe_unreadable(self, what: str) -> str:
        cells = self.unreadable[what]
        return f"{cells.total:,} of {self.rows:,} rows have {what}, such as {cells.examples()}."

    def report(self, filters: bool) -> InputReport:
        return InputReport(
            rows=self.rows,
            placed=self.placed,
            missing=self.missing,
            outside=self.outside,
            filtered=self.filtered if filters or self.filtered else None,
            repeated=self.repeated,
            files=self.files,
            unmatched=self.unmatched.commonest(),
            notes=[*map(self.describe_unreadable, sorted(self.unreadable)), *self.notes],
        )
