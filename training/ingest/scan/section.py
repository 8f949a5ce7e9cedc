"""One section's share of a scan: its filter, its sums and its tally."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from eupas.model.arrays import Array, Ints
from eupas.model.errors import EupasError

from ..parsing.cells import Cells
from ..parsing.filters import Filter
from ..readers.sheet import Sheet
from ..report import listed
from ..sources.source import Part
from ..spatial.places import PlaceCheck, Placement
from ..spatial.regions import Regions
from ..sums.sum import Placed
from ..tally import MISSING, OUTSIDE, Tally
from .checks import check_tally
from .query import Query
from .repeats import Repeats

_MAX_COUNT = 1e15
_EXPORT_LIMITS = {1_000, 2_000, 50_000, 2**16 - 1, 2**20 - 1}


class SectionScan:
    def __init__(self, name: str, query: Query, regions: Regions) -> None:
        self.name, self.query, self.tally = name, query, Tally()
        self._regions, self._where = regions, Filter(query.spec.where)
        self._none_placed: list[str] = []
        self._rows: dict[str, int] = {}
        self._summed = [column for column in (query.count, *query.wide) if column]
        self._repeats = Repeats(events=not self._summed)

    def select(self, part: Part) -> list[Sheet]:
        selection = part.select(self.query.columns, summed=self._summed)
        if selection.skipped:
            self.tally.notes.append(f"Not read: {listed(selection.skipped)}.")
        for sheet in selection.sheets:
            sheet.require(self.query.columns)
            self.tally.files.append(sheet.name)
            self.tally.notes += sheet.notes
            self.tally.filtered += sheet.left_out
        return selection.sheets

    def start_sheet(self, cells: Cells) -> None:
        self._cells = cells.with_tally(self.tally)
        self._checks = [PlaceCheck(p, self._cells, self._regions.file) for p in self.query.places]
        self._placed_before, self._adds = self.tally.placed, False
        self._rows[cells.sheet.name] = 0

    def filter(self, rows: pa.RecordBatch, malformed: Sequence[str]) -> Array:
        """Which rows pass `where`."""
        self.tally.count_malformed(malformed, self._cells.sheet.name)
        self._rows[self._cells.sheet.name] += len(rows) + len(malformed)
        return self._where.mask(rows, self._cells)

    def add(self, rows: pa.RecordBatch, placements: Sequence[Placement]) -> None:
        """Takes the rows that pass, and where they are by each place of the query."""
        for check, placement in zip(self._checks, placements, strict=True):
            check.add(rows, placement)
        query, ends = self.query, [placement.regions for placement in placements]
        for column in query.wide or (query.count or query.value,):
            placed = _keep_placed(rows, ends, column, query, self._cells)
            self._adds |= bool(
                placed.kept.any() if placed.amounts is None else placed.amounts.any()
            )
            for total in query.sums:
                total.add(placed)

    def end_sheet(self) -> None:
        for check in self._checks:
            check.check()
        sheet = self._cells.sheet
        self._where.end_sheet(sheet.name)
        if self.tally.placed == self._placed_before:
            self._none_placed.append(sheet.name)
        if (rows := self._rows[sheet.name]) in _EXPORT_LIMITS:
            self.tally.notes.append(
                f"{sheet.name} has exactly {rows:,} rows, where portals or spreadsheets cut an "
                "export short. Check that it is whole."
            )
        if self._adds and self.query.counts_repeats:
            self._repeats.add(sheet, rows)

    def finish(self) -> None:
        if names := sorted(self._none_placed, key=self.tally.files.index):
            self.tally.notes.append(f"No row was placed from {listed(names)}.")
        unmet = list(self._where.unmet())
        self.tally.notes += unmet + self._repeats.check()
        check_tally(self.query, self.tally, self._regions, unmet, self._rows)


def _keep_placed(
    rows: pa.RecordBatch, ends: list[Ints], column: str | None, query: Query, cells: Cells
) -> Placed:
    status = np.minimum(ends[0], ends[-1])
    if query.covered is not None:
        status[(status >= 0) & ~query.covered[np.maximum(status, 0)]] = OUTSIDE
    amounts, withheld = None, np.full(len(status), MISSING)
    if column:
        amounts = cells.numbers(rows, column)
        withheld = np.where(np.isnan(amounts), status, MISSING)
        status[np.isnan(amounts)] = MISSING
    cells.tally.count(status)
    kept = status >= 0
    if amounts is not None:
        amounts = amounts[kept]
        wrong = amounts[(amounts < (-_MAX_COUNT if query.target else 0)) | (amounts > _MAX_COUNT)]
        if len(wrong) and not query.value:
            raise EupasError(
                f"Column {column!r} of {cells.sheet.name} holds {wrong[0]:g}, which is negative or "
                f"too large for a count. Leave such rows out with `where`, as in {{ from = 0 }}."
            )
    return Placed([end[kept] for end in ends], amounts, column, withheld, cells, rows, kept)
