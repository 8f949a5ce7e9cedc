"""Columns that name a group of rows in its first row only."""

import numpy as np

from eupas.model.arrays import Ints
from eupas.model.errors import EupasError

from ..tally import MISSING


class Runs:
    """Follows one column of a sheet, until a value comes twice."""

    def __init__(self) -> None:
        self.repeats = False
        self._named: set[int] = set()
        self._blanks, self._blank_below, self._last = 0, 0, MISSING

    def add(self, values: Ints) -> None:
        """Each row's value as a number from zero, or MISSING."""
        if self.repeats or not len(values):
            return
        named, counts = np.unique(values[values >= 0], return_counts=True)
        self.repeats = bool((counts > 1).any() or self._named.intersection(named.tolist()))
        self._named.update(named.tolist())
        above, self._last = np.append(self._last, values[:-1]), values[-1]
        self._blank_below += int(np.count_nonzero((above >= 0) & (values == MISSING)))
        self._blanks += int(np.count_nonzero(values == MISSING))

    def check(self, column: str, sheet: str) -> None:
        groups = self._blank_below >= max(2, 0.6 * len(self._named))
        if groups and self._blanks >= 5 and not self.repeats:
            raise EupasError(
                f"In {column!r} of {sheet}, each value is named once and the rows below it are "
                "blank, as merged cells leave them. Fill the column down, or leave those rows out "
                f'with `not = ""` in `where."{column}"`.'
            )
