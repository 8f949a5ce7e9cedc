"""A table of any format, and where its header is."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from statistics import median

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.errors import EupasError, suggest
from training.ingest.spec import GEOMETRY
from training.ingest.text import bare, clean, fold

HEAD_ROWS = 100
"""How far down a header is looked for."""

Wanted = Callable[[str], bool]
"""Whether a cell is one that the header should hold."""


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

    def has(self, name: str) -> bool:
        return bool(self._positions(name))

    def position(self, name: str) -> int:
        found = self._positions(name)
        if len(found) > 1:
            raise EupasError(f"{self.name} has {len(found)} columns named {name!r}. Rename one.")
        if found:
            return found[0]
        if any("\ufffd" in column or "\0" in column for column in self.columns):
            raise not_utf8(self.name, "its header")
        if name == GEOMETRY:
            raise EupasError(f"{self.name} is not a layer. Give `place`, to say where a row is.")
        choices = filter(None, self.columns)
        raise EupasError(f"{self.name} has no column {name!r}. {suggest(name, choices)}")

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


def not_utf8(name: str, part: str) -> EupasError:
    return EupasError(
        f"{name} is not UTF-8 text, to judge by {part}. Give its encoding, such as "
        '`encoding = "cp1252"` (Latin-1, or Excel in western Europe) or `encoding = "utf-16"`.'
    )


def header_row(rows: Sequence[Sequence[str]], wanted: Wanted) -> tuple[int, int]:
    """The header's position among the first rows, and the number of wanted cells in it.

    It is the row with the most wanted cells, or else the first that is as full as most rows.
    """
    hits = [len({cell for cell in row if cell and wanted(cell)}) for row in rows]
    # A blank corner counts, since a matrix or a data frame's index leaves one.
    filled = [sum(map(bool, row[1:])) + any(row) for row in rows]
    usual = median([count for count in filled if count] or [0])
    best = max(range(len(rows)), key=lambda i: (hits[i], filled[i] >= usual))
    return best, hits[best]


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
