"""One pass over an input: filter, place and count every row."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from eupas.model.arrays import Array, Floats, Ints
from eupas.model.errors import EupasError

from .parsing.cells import Cells, unreadable
from .parsing.filters import Filter
from .readers.sheet import Sheet
from .readers.sources import data_paths, open_path
from .report import listed
from .sections.matrix import open_matrix
from .sections.regions import Regions
from .spatial.places import Placer
from .spec import Place, Source, TripsSpec
from .tally import MISSING, OUTSIDE, Tally

_TOLERATED_SHARE, _TOLERATED_ROWS = 0.05, 3
"""Unreadable cells past both are a misread column, not a few typing errors or a footer."""

_REMEDIES = {
    "no readable date": 'Give its `format`, such as "%d/%m/%Y", beside `from` and `to`.',
    "more cells than the header": "Name every column, and quote cells that hold the separator.",
}

_MAX_COUNT = 1e15
_NO_DATA = [-999, -9999, -99999, -999999, *(-111_111_111 * digit for digit in (2, 3, 5, 6, 8, 9))]
"""Codes that statistical offices write for a withheld figure. The long ones are the US census's."""


@dataclass(frozen=True)
class Job:
    """What reading any input needs, and where it is accounted for."""

    folder: Path
    regions: Regions
    tally: Tally
    progress: Callable[[float], None] = lambda share: None


@dataclass(frozen=True)
class Query:
    source: Source
    places: Sequence[Place]
    count: str | None = None
    value: str | None = None
    label: str | None = None
    target: bool = False
    """A target's numbers may be negative or withheld."""
    covered: Array | None = None
    """[N] booleans. Rows in other regions count as outside."""
    wide: Sequence[str] = ()
    """Columns of counts. Each cell stands for a row, with its column's name as the label."""

    @property
    def columns(self) -> list[str]:
        placing = [column for place in self.places for column in place.columns]
        named = (self.count, self.value, self.label, *self.wide, *self.source.where)
        return [column for column in (*placing, *named) if column]


@dataclass(frozen=True)
class Placed:
    """The rows of a batch that have a region for each place."""

    regions: list[Ints]
    amounts: Floats | None
    labels: pa.Array | None
    withheld: Ints
    """The regions of the other rows that lack only their number."""


def scan(query: Query, job: Job) -> Iterator[Placed]:
    where, barren = Filter(query.source.where), []
    for sheet, start, length in _sheets(query, job):
        cells = Cells(sheet, query.source, job.tally)
        placers = [Placer(place, job.regions, cells) for place in query.places]
        before = job.tally.placed
        for rows, share_read in cells.batches(query.columns):
            rows = where.apply(rows, cells)
            ends = [placer(rows) for placer in placers]
            for column in query.wide or (query.count or query.value,):
                yield _keep_placed(rows, ends, column, query, cells)
            job.progress(start + length * share_read)
        for placer in placers:
            placer.check()
        if job.tally.placed == before:
            barren.append(sheet.name)
    if barren:
        job.tally.notes.append(f"No row was placed from {listed(barren)}.")
    job.tally.notes += where.unmet()
    _check(query, job, list(where.unmet()))


def _sheets(query: Query, job: Job) -> Iterator[tuple[Sheet, float, float]]:
    """Each sheet, with the start and length of its stretch of the progress bar."""
    source = query.source
    paths = data_paths(job.folder, source)
    for i, path in enumerate(paths):
        if isinstance(source, TripsSpec) and source.matrix:
            opened = open_matrix(path, source, job.regions.index)
        else:
            opened = open_path(path, source, query.columns)
        if opened.skipped:
            job.tally.notes.append(f"Not read: {listed(opened.skipped)}.")
        length = 1 / len(paths) / len(opened.sheets)
        for j, sheet in enumerate(opened.sheets):
            job.tally.files.append(sheet.name)
            yield sheet, i / len(paths) + j * length, length


def _keep_placed(
    rows: pa.RecordBatch, ends: list[Ints], column: str | None, query: Query, cells: Cells
) -> Placed:
    regions_of_rows = np.minimum(ends[0], ends[-1])
    if query.covered is not None:
        regions_of_rows[(regions_of_rows >= 0) & ~query.covered[np.maximum(regions_of_rows, 0)]] = (
            OUTSIDE
        )
    amounts, withheld = None, regions_of_rows[:0]
    if column:
        amounts = cells.numbers(rows, column)
        if query.target:
            coded = np.isin(amounts, _NO_DATA)
            cells.note_unreadable(rows, column, coded, "number")
            amounts[coded] = np.nan
        withheld = regions_of_rows[np.isnan(amounts) & (regions_of_rows >= 0)]
        regions_of_rows[np.isnan(amounts)] = MISSING
    cells.tally.count(regions_of_rows)
    kept = regions_of_rows >= 0
    if amounts is not None:
        amounts = amounts[kept]
        wrong = amounts[(amounts < (-_MAX_COUNT if query.target else 0)) | (amounts > _MAX_COUNT)]
        if len(wrong) and not query.value:
            raise EupasError(
                f"Column {column!r} of {cells.sheet.name} holds {wrong[0]:g}, which is negative or "
                f"too large for a count. Leave such rows out with `where`, as in {{ from = 0 }}."
            )
    labels = rows[query.label].filter(kept) if query.label else None
    if query.wide:
        labels = pa.repeat(column, kept.sum())
    return Placed([end[kept] for end in ends], amounts, labels, withheld)


def _check(query: Query, job: Job, unmet: list[str]) -> None:
    tally = job.tally
    # Tables mark what is withheld in many ways, and in a target all of them mean unknown.
    amount = unreadable("number", query.value or query.count or "")
    for what, cells in tally.unreadable.items():
        if tally.placed:
            tolerated = max(_TOLERATED_ROWS, _TOLERATED_SHARE * tally.rows)
            misread = cells.total > tolerated and not (query.target and what == amount)
        else:
            misread = cells.total > tally.outside
        if misread:
            raise EupasError(
                f"In {listed(tally.files, 3)}, {tally.describe_unreadable(what)} "
                + _REMEDIES.get(what.partition(" in ")[0], "Check the column, or use `where`.")
            )
    if not tally.placed:
        cause = _cause(query, job, unmet)
        raise EupasError(f"No row of {listed(tally.files, 3)} was placed. {cause}")


def _cause(query: Query, job: Job, unmet: list[str]) -> str:
    tally = job.tally
    columns = ", ".join(repr(column) for place in query.places for column in place.columns)
    if not tally.rows:
        return "There are no rows under the header."
    if tally.filtered and not tally.outside and tally.filtered >= tally.missing:
        return " ".join([f"`where` filtered out {tally.filtered:,} rows.", *unmet])
    if tally.unmatched.total:
        return (
            f"The values of {columns}, such as {tally.unmatched.examples()}, are not ids or "
            f"names of the regions, such as {', '.join(map(repr, job.regions.ids[:3]))}. "
            "Check the column, and `id` under [regions]. A column of points is { geometry = ... }."
        )
    if not tally.outside:
        needed = ", ".join(map(repr, query.columns))
        return f"Every row has a blank or impossible value in one of {needed}."
    if query.covered is not None:
        return "Every row is outside the regions that the target covers."
    return (
        f"Every point in {columns} is outside the regions. Check the `crs` of both, the sign of "
        "the longitude, and that the file is of this city."
    )
