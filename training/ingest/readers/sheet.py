"""A table of any format, and where its header is."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from statistics import median

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eupas.model.errors import EupasError, suggest

from ..parsing.text import bare, clean, fold, is_number

GEOMETRY = "geometry"
"""The column under which a layer's own shapes appear."""

HEAD_ROWS = 100
"""How far down a header is looked for."""


@dataclass(frozen=True)
class Wanted:
    """The columns that a section names."""

    names: Sequence[str] = ()
    summed: Sequence[str] = ()
    """Those that it adds up."""

    def __call__(self, cell: str) -> bool:
        """Whether a cell is one that the header should hold."""
        return bare(cell) in self._keys

    @cached_property
    def _keys(self) -> set[str]:
        return set(map(bare, self.names))


@dataclass(frozen=True)
class Batch:
    columns: Sequence[pa.Array]
    share_read: float
    malformed: Sequence[str] = ()
    """Lines with more cells than the header, which are not among the columns' rows."""


@dataclass(frozen=True)
class Sheet:
    """A text file, a Parquet file, a worksheet or a layer."""

    name: str
    columns: tuple[str, ...]
    read: Callable[[Sequence[int]], Iterator[Batch]]
    """Streams the columns at some positions. Each call starts from the top."""
    shapes: dict[str, str | None] = field(default_factory=dict)
    """The columns that the format declares as geometry, with their CRS. The main one is first."""
    separator: str | None = None
    part: str = ""
    """A layer's name in its file."""
    first_row: int = 0
    """How many lines or rows come before the data."""
    filled: frozenset[int] = frozenset()
    """The columns in which a merged cell stands in each of its rows."""
    left_out: int = 0
    """How many rows the format says are not records."""
    notes: tuple[str, ...] = ()

    @property
    def key(self) -> Hashable:
        """Equal for two sheets of one open file that give the same rows."""
        return self.name, self.columns, self.separator, self.first_row, self.filled

    @property
    def header(self) -> frozenset[str]:
        """Equal for two sheets of one table, however they spell and order its named columns."""
        return frozenset(filter(None, map(bare, self.columns)))

    def batches(self, names: Sequence[str]) -> Iterator[tuple[pa.RecordBatch, Batch]]:
        """Rows under the names asked for, each time with the batch that they were read as."""
        names = list(dict.fromkeys(names))
        for batch in self.read([self.position(name) for name in names]):
            yield pa.record_batch(list(batch.columns), names=names), batch

    def require(self, names: Sequence[str]) -> None:
        for name in names:
            self.position(name)

    def has(self, name: str) -> bool:
        return bool(self._positions(name))

    def position(self, name: str) -> int:
        found = self._positions(name)
        if len(found) > 1:
            raise EupasError(f"{self.name} has {len(found)} columns named {name!r}. Rename one.")
        if found:
            return found[0]
        self.check_header()
        if name == GEOMETRY:
            raise EupasError(f"{self.name} is not a layer. Give `place`, to say where a row is.")
        choices = filter(None, self.columns)
        raise EupasError(
            f"{self.name} has no column {name!r}. {suggest(name, choices)} "
            "If only some files call it otherwise, use `rename`."
        )

    def check_header(self) -> None:
        if any("\ufffd" in column for column in self.columns):
            raise NotUtf8Error(self.name, "its header")

    def crs(self, name: str) -> str | None:
        return self.shapes.get(self.columns[self.position(name)])

    def _positions(self, name: str) -> list[int]:
        for key in (clean, fold, bare):
            wanted = key(clean(name))
            if found := [i for i, c in enumerate(self.columns) if wanted and key(c) == wanted]:
                return found
        if self.shapes and name == GEOMETRY:
            return [self.columns.index(next(iter(self.shapes)))]
        return []


SheetMaker = Callable[[Wanted], Sheet]
"""What a reader gives for each sheet, since where the header is depends on the columns wanted."""


def with_fixed_header(sheet: Sheet) -> SheetMaker:
    return lambda wanted: sheet


class NotUtf8Error(EupasError):
    def __init__(self, name: str, part: str) -> None:
        super().__init__(
            f"{name} is not UTF-8 text, to judge by {part}. Give its encoding, such as "
            '`encoding = "cp1252"` (Latin-1, or Excel in western Europe) or `encoding = "utf-16"`.'
        )


def find_header(rows: Sequence[Sequence[str]], wanted: Wanted) -> tuple[int, tuple[str, ...], int]:
    """The header's position among the first rows, its names, and how many of them are wanted.

    It is the row with the most wanted cells, or else the first that is as full as most rows.
    """
    headers = [_names(row, above) for row, above in zip(rows, [(), *rows], strict=False)]
    hits = [sum(map(wanted, filter(None, header))) for header in headers]
    # A blank corner counts, since a matrix or a data frame's index leaves one.
    usual = median([sum(map(bool, row[1:])) + 1 for row in rows if any(row)] or [0])

    def is_full(i: int) -> bool:
        # R names every column but the first, and the row below must not pass for the header.
        below = rows[i + 1 : i + 2]
        short = len(rows[i]) > 1 and all(rows[i]) and any(map(is_number, chain(*below)))
        return any(rows[i]) and sum(map(bool, headers[i][1:])) + 1 + short >= usual

    best = max(range(len(rows)), key=lambda i: (hits[i], is_full(i)))
    return best, headers[best], hits[best]


def _names(row: Sequence[str], above: Sequence[str]) -> tuple[str, ...]:
    """Blank and repeated cells take the heading over them. Those that still repeat are numbered."""
    names, repeats = list(row), Counter(row)
    if sum(map(bool, above)) > 1:
        group = ""  # A merged cell holds its text in its first column.
        for i, (cell, over) in enumerate(zip(row, above, strict=False)):
            group = over or group
            if not cell or repeats[cell] > 1:
                names[i] = f"{group} {cell}".strip() if cell else over
    repeats, seen = Counter(names), Counter[str]()
    for i, name in enumerate(names):
        if name and repeats[name] > 1:
            seen[name] += 1
            names[i] = f"{name} ({seen[name]})"
    return tuple(names)


def without_empty_rows(table: pa.Table, positions: Sequence[int]) -> list[pa.Array]:
    """Some columns of a table of text, less the rows that are blank in every column."""
    empty = np.arange(table.num_rows)
    for column in table.columns:
        cells = column if len(empty) == table.num_rows else column.take(empty)
        blank = pc.or_(pc.equal(pc.binary_length(cells), 0), pc.utf8_is_space(cells))
        empty = empty[blank.to_numpy()]
        if not len(empty):
            break
    columns = [table.column(i).combine_chunks() for i in positions]
    if len(empty):
        kept = np.delete(np.arange(table.num_rows), empty)
        return [column.take(kept) for column in columns]
    return columns


def text_table(rows: Sequence[Sequence[str]], width: int) -> pa.Table:
    """Rows of text as columns named by position. Short rows are padded."""
    columns = ([row[i] if i < len(row) else "" for row in rows] for i in range(width))
    return pa.table({str(i): pa.array(cells, pa.string()) for i, cells in enumerate(columns)})
