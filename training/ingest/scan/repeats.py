"""Rows that a section would count twice, because two of its files hold them."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eupas.model.arrays import Ints
from eupas.model.errors import EupasError

from ..parsing.text import bare, is_text, series
from ..readers.sheet import Sheet

HEAD_ROWS = 10_000
_FEW = 5
"""Fewer different rows than this may be the same in two files by chance."""
_MOST_HOLDERS = 20
"""A row that more files hold is a footer or a blank, and tells nothing."""
_COPY = re.compile(r"(?i)\(\d+\)|\bcopy\b")


@dataclass(frozen=True, eq=False)
class _Head:
    """A hash of each of a sheet's first rows, in all its columns."""

    name: str
    columns: tuple[str, ...]
    rows: Ints
    once: Ints
    """The rows that it has only once."""
    whole: bool

    @property
    def varied(self) -> bool:
        """Whether its rows have ids, times or the like, so that another file's would differ."""
        return len(self.once) >= max(_FEW, 0.9 * len(self.rows))


class Repeats:
    """Compares the starts of all files, and seeks them all through a file that may be the whole."""

    def __init__(self, events: bool) -> None:
        """Unlike `events`, the rows of two tables of counts are often the same."""
        self._events = events
        self._alone: tuple[Sheet, int] | None = None
        self._heads: list[_Head] = []
        self._longest: dict[Hashable, tuple[int, Sheet, _Head]] = {}

    def add(self, sheet: Sheet, rows: int) -> None:
        if not (self._alone or self._heads):  # A section of one file pays nothing.
            self._alone = sheet, rows
            return
        for added, length in filter(None, (self._alone, (sheet, rows))):
            self._heads.append(head := _head(added, length))
            kind = series(head.name), head.columns
            if not head.whole and length > self._longest.get(kind, (0,))[0]:
                self._longest[kind] = length, added, head
        self._alone = None

    def check(self) -> list[str]:
        """Refuses a copy, or a part beside its whole. Gives a note for each lesser overlap."""
        self._check_starts()
        notes = []
        for (first, second), shared in _shared_rows(self._heads).items():
            share = shared / min(len(first.rows), len(second.rows))
            records = self._events and first.varied and second.varied and len(first.columns) > 2
            if shared >= _FEW and (share == 1 or (records and share > 0.5 and shared >= 2 * _FEW)):
                raise _twice(first, second)
            if records and first.whole and second.whole:
                notes.append(f"{first.name} and {second.name} share {shared:,} of their rows.")
        for _, sheet, head in self._longest.values():
            self._check_parts(sheet, head)
        return [f"{note} These count in both." for note in sorted(notes)[:10]] + self._unlike()

    def _unlike(self) -> list[str]:
        """A wide glob may take in other tables about the same events."""
        names = defaultdict(set)
        for head in self._heads:
            names[head.columns].add(series(head.name))
        for first, second in combinations({h.columns: h for h in self._heads}.values(), 2):
            if not names[first.columns] & names[second.columns]:
                return [
                    f"{first.name} and {second.name} differ in name and columns, and were added "
                    "up. Check that they are parts of one table."
                ]
        return []

    def _check_starts(self) -> None:
        starts = defaultdict(list)
        for head in self._heads:
            starts[head.rows[:_FEW].tobytes()].append(head)
        for first, second in (pair for alike in starts.values() for pair in combinations(alike, 2)):
            both = min(len(first.rows), len(second.rows))
            copied = len(first.rows) == len(second.rows) and _COPY.search(first.name + second.name)
            if np.array_equal(first.rows[:both], second.rows[:both]) and (
                copied or len(np.unique(first.rows[:both])) >= _FEW
            ):
                raise _twice(first, second)

    def _check_parts(self, sheet: Sheet, whole: _Head) -> None:
        """A year is named unlike its months, and March is far from its start."""
        parts = [
            head
            for head in self._heads
            if head.columns == whole.columns and series(head.name) != series(whole.name)
            if head.varied and whole.varied
        ]
        if parts:
            sought = np.concatenate([part.once for part in parts])
            found = np.concatenate(
                [rows[np.isin(rows, sought)] for rows in _hashes(sheet, whole.columns)]
            )
            for part in parts:
                if np.isin(part.once, found).mean() > (0.5 if self._events else 0.999):
                    raise _twice(whole, part)


def _twice(first: _Head, second: _Head) -> EupasError:
    return EupasError(
        f"{first.name} and {second.name} hold the same rows, which would be counted twice. Remove "
        "one, or leave it out with a narrower `path`, `member` or `sheet`."
    )


def _shared_rows(heads: Sequence[_Head]) -> Counter[tuple[_Head, _Head]]:
    """For each two heads, how many rows both have just once."""
    if not heads:
        return Counter()
    rows = np.concatenate([head.once for head in heads])
    owners = np.repeat(np.arange(len(heads)), [len(head.once) for head in heads])
    order = np.argsort(rows, kind="stable")
    rows, owners, shared = rows[order], owners[order], Counter[tuple[_Head, _Head]]()
    for gap in range(1, _MOST_HOLDERS):
        same = rows[gap:] == rows[:-gap]
        pairs = owners[:-gap][same] * len(heads) + owners[gap:][same]
        for pair, count in zip(*np.unique(pairs, return_counts=True), strict=True):
            shared[heads[pair // len(heads)], heads[pair % len(heads)]] += int(count)
    return shared


def _head(sheet: Sheet, length: int) -> _Head:
    # A column with no name holds row numbers, which start again in each part.
    named = sorted(sheet.header)
    try:
        rows = _first_rows(sheet, named)
    except EupasError:  # A column that the section does not use may be unreadable.
        named = [name for name in named if _is_readable(sheet, name)]
        rows = _first_rows(sheet, named)
    values, counts = np.unique(rows, return_counts=True)
    return _Head(sheet.name, tuple(named), rows, values[counts == 1], length <= HEAD_ROWS)


def _is_readable(sheet: Sheet, name: str) -> bool:
    with suppress(EupasError):
        _first_rows(sheet, [name])
        return True
    return False


def _first_rows(sheet: Sheet, columns: Sequence[str]) -> Ints:
    return np.concatenate([np.empty(0, np.int64), *_hashes(sheet, columns, HEAD_ROWS)])


def _hashes(sheet: Sheet, columns: Sequence[str], most: int = 2**62) -> Iterator[Ints]:
    positions = [i for name in columns for i, c in enumerate(sheet.columns) if bare(c) == name]
    for batch in sheet.read(positions):
        cells = [_as_bytes(column[:most]) for column in batch.columns]
        lines = pc.binary_join_element_wise(*cells, b"\0", null_handling="replace")
        yield np.fromiter(map(hash, lines.to_pylist()), np.int64, len(lines))
        if (most := most - len(lines)) <= 0:
            return


def _as_bytes(column: pa.Array) -> pa.Array:
    if pa.types.is_nested(column.type):
        return pa.nulls(len(column), pa.binary())
    if is_text(column):
        column = pc.ascii_trim_whitespace(column)
    elif "binary" not in str(column.type):
        column = column.cast(pa.string())
    return column.cast(pa.binary())
