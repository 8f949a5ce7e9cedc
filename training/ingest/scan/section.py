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

_MAX_COUNT = 1e15
_NO_DATA = [-999, -9999, -99999, -999999, *(-111_111_111 * digit for digit in (2, 3, 5, 6, 8, 9))]
"""Codes that statistical offices write for a withheld figure. The long ones are the US census's."""


class SectionScan:
    def __init__(self, name: str, query: Query, regions: Regions) -> None:
        self.name, self.query, self.tally = name, query, Tally()
        self._regions, self._where = regions, Filter(query.spec.where)
        self._none_placed: list[str] = []

    def select(self, part: Part) -> list[Sheet]:
        selection = part.select(self.query.columns)
        if selection.skipped:
            self.tally.notes.append(f"Not read: {listed(selection.skipped)}.")
        for sheet in selection.sheets:
            sheet.require(self.query.columns)
            self.tally.files.append(sheet.name)
        return selection.sheets

    def start_sheet(self, cells: Cells) -> None:
        self._cells = cells.with_tally(self.tally)
        self._checks = [PlaceCheck(place, self._cells) for place in self.query.places]
        self._placed_before = self.tally.placed

    def filter(self, rows: pa.RecordBatch, malformed: Sequence[str]) -> Array:
        """Which rows pass `where`."""
        self.tally.count_malformed(malformed)
        return self._where.mask(rows, self._cells)

    def add(self, rows: pa.RecordBatch, placements: Sequence[Placement]) -> None:
        """Takes the rows that pass, and where they are by each place of the query."""
        for check, placement in zip(self._checks, placements, strict=True):
            check.add(rows, placement)
        query, ends = self.query, [placement.regions for placement in placements]
        for column in query.wide or (query.count or query.value,):
            placed = _keep_placed(rows, ends, column, query, self._cells)
            for total in query.sums:
                total.add(placed)

    def end_sheet(self) -> None:
        for check in self._checks:
            check.check()
        if self.tally.placed == self._placed_before:
            self._none_placed.append(self._cells.sheet.name)

    def finish(self) -> None:
        if names := sorted(self._none_placed, key=self.tally.files.index):
            self.tally.notes.append(f"No row was placed from {listed(names)}.")
        unmet = list(self._where.unmet())
        self.tally.notes += unmet
        check_tally(self.query, self.tally, self._regions, unmet)


def _keep_placed(
    rows: pa.RecordBatch, ends: list[Ints], column: str | None, query: Query, cells: Cells
) -> Placed:
    status = np.minimum(ends[0], ends[-1])
    if query.covered is not None:
        status[(status >= 0) & ~query.covered[np.maximum(status, 0)]] = OUTSIDE
    amounts, withheld = None, np.full(len(status), MISSING)
    if column:
        amounts = cells.numbers(rows, column)
        if query.target:
            coded = np.isin(amounts, _NO_DATA)
            cells.note_unreadable(rows, column, coded, "number")
            amounts[coded] = np.nan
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
