"""Which of a section's targets each row belongs to."""

import numpy as np

from eupas.model.arrays import Array, Ints
from eupas.model.errors import EupasError

from ..limits import MAX_SPLIT_VALUES
from .labels import BLANK, Labels
from .sum import Placed

SLOTS = MAX_SPLIT_VALUES + 1
"""A blank takes one too."""


class Split:
    """With no column, all rows are in one slot, whose label is empty."""

    def __init__(self, column: str | None) -> None:
        self.columns = [column] if column else []
        self._labels = Labels()

    def slots(self, placed: Placed, rows: Array) -> Ints:
        """Of some rows of the batch."""
        if not self.columns:
            return np.zeros(np.count_nonzero(rows), dtype=np.int64)
        slots = self._labels.slots(placed.batch[self.columns[0]].filter(rows))
        if len(self._labels) - (self._labels.blank >= 0) > MAX_SPLIT_VALUES:
            raise EupasError(
                f"{self.columns[0]!r} has more values than the limit of {MAX_SPLIT_VALUES} for "
                "`split`. Choose a column of broader kinds, or keep some with `where`."
            )
        return slots

    def labelled(self, placed: Placed) -> tuple[Placed, Ints]:
        """The rows that have a label, and their slots. The others count as missing."""
        slots = self.slots(placed, placed.kept)
        blank = slots == self._labels.blank
        placed.cells.tally.placed -= int(blank.sum())
        placed.cells.tally.missing += int(blank.sum())
        return placed.filter(~blank), slots[~blank]

    def labels(self) -> dict[str, int]:
        found = self._labels.sorted() if self.columns else {"": 0}
        return {label: slot for label, slot in found.items() if label != BLANK}
