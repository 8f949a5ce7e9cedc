"""Rows, or their amounts, added up by region or by pair of regions."""

import numpy as np
from scipy.sparse import csr_array

from eupas.model.arrays import Floats

from .sparse import SparseSums
from .sum import Placed


class RegionCounts:
    columns = ()

    def __init__(self, regions: int) -> None:
        self._sums = SparseSums(regions, 1)

    def add(self, placed: Placed) -> None:
        self._sums.add(placed.regions[0], np.zeros_like(placed.regions[0]), placed.amounts)

    def total(self) -> Floats:
        return np.asarray(self._sums.total().toarray()[:, 0])


class PairCounts:
    columns = ()

    def __init__(self, origins: int, destinations: int) -> None:
        self._sums = SparseSums(origins, destinations)

    def add(self, placed: Placed) -> None:
        self._sums.add(placed.regions[0], placed.regions[1], placed.amounts)

    def total(self) -> csr_array:
        return self._sums.total()
