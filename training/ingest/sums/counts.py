"""Rows, or their amounts, added up by region or by pair of regions."""

import numpy as np
from scipy.sparse import csr_array

from eupas.model.arrays import Array, Floats

from .sparse import SparseSums
from .sum import Placed


class RegionCounts:
    columns = ()

    def __init__(self, regions: int) -> None:
        self._sums = SparseSums(regions, 1)
        self._counted, self._withheld = np.zeros((2, regions), dtype=bool)

    def add(self, placed: Placed) -> None:
        self._sums.add(placed.regions[0], np.zeros_like(placed.regions[0]), placed.amounts)
        self._counted[placed.regions[0]] = self._withheld[placed.withheld] = True

    def total(self) -> Floats:
        return np.asarray(self._sums.total().toarray()[:, 0])

    def withheld(self) -> Array:
        """Whether each region has rows, but a count in none of them."""
        return np.asarray(self._withheld & ~self._counted)


class PairCounts:
    columns = ()

    def __init__(self, regions: int) -> None:
        self._sums = SparseSums(regions, regions)

    def add(self, placed: Placed) -> None:
        self._sums.add(placed.regions[0], placed.regions[1], placed.amounts)

    def total(self) -> csr_array:
        return self._sums.total()
