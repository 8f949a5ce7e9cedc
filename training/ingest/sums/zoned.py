"""Rows that are placed in zones, on their way to a sum."""

from collections.abc import Sequence

import numpy as np

from eupas.model.arrays import Floats

from .sparse import SparseSums
from .sum import Placed, Sum

_LARGEST = 1e15
"""A value may be any number, and the sums are of integers."""


class Zoned:
    """Counts a row as outside if its zone wholly is, and hands the others on."""

    def __init__(self, total: Sum, inside: Sequence[Floats]) -> None:
        """`inside` has, for each place of the query, each zone's share that is in the regions."""
        self.columns, self._total, self._inside = total.columns, total, inside
        self._amounts = SparseSums(1, 4)

    def add(self, placed: Placed) -> None:
        ends = zip(self._inside, placed.regions, strict=True)
        shares = np.prod([inside[zones] for inside, zones in ends], axis=0)
        amounts = np.ones(len(shares)) if placed.amounts is None else np.abs(placed.amounts)
        amounts = amounts.clip(max=_LARGEST)
        zeros = np.zeros(len(shares), dtype=np.int64)
        for column, some in enumerate((amounts, amounts * (1 - shares), None, 1 - shares)):
            self._amounts.add(zeros, zeros + column, some)
        outside = int(np.count_nonzero(shares == 0))
        placed.cells.tally.placed -= outside
        placed.cells.tally.outside += outside
        self._total.add(placed.filter(shares > 0))

    def fell_outside(self, averaged: bool) -> str:
        total, lost, rows, area = self._amounts.total().toarray()[0]
        if averaged:
            return f"{abs(area) / rows:.1%} of the average zone is outside the regions."
        if lost <= 1e-9 * total:
            return f"None of the total of {total:,.0f} fell outside the regions."
        return (
            f"{lost:,.{0 if lost > 10 else 2}f} of the total of {total:,.0f} "
            f"({lost / total:.1%}) fell outside the regions."
        )
