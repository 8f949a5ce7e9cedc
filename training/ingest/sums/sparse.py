"""Sparse sums that come out the same in any order of rows."""

import numpy as np
from scipy.sparse import csr_array

from eupas.model.arrays import Array, Floats, Ints

_PARTS = 10**10
"""Floats add up differently in different orders, so amounts are added as integers: the whole
part, and the rest in this many parts."""


class SparseSums:
    def __init__(self, rows: int, columns: int) -> None:
        self._shape = rows, columns
        self._wholes: list[csr_array] = []
        self._parts: list[csr_array] = []

    def add(self, rows: Ints, columns: Ints, amounts: Floats | None) -> None:
        """With no amounts, each row counts as one."""
        if amounts is None:
            cells, counts = np.unique(rows * self._shape[1] + columns, return_counts=True)
            self._push(self._wholes, counts, *np.divmod(cells, self._shape[1]))
            return
        fractions, wholes = np.modf(amounts)
        self._push(self._wholes, wholes, rows, columns)
        if fractions.any():
            self._push(self._parts, np.rint(fractions * _PARTS), rows, columns)

    def total(self) -> csr_array:
        empty = csr_array(self._shape)
        total = sum(reversed(self._wholes), empty)
        if self._parts:
            parts = sum(reversed(self._parts), empty.astype(np.int64))
            total = total + parts.astype(np.float64) / _PARTS
        return total

    def _push(self, stack: list[csr_array], values: Array, rows: Ints, columns: Ints) -> None:
        cells = rows.astype(np.int32), columns.astype(np.int32)
        matrix = csr_array((values.astype(np.int64), cells), shape=self._shape)
        # Merging only matrices of like size keeps the work near linear in the number of cells.
        while stack and stack[-1].nnz <= 2 * matrix.nnz:
            matrix = matrix + stack.pop()
        stack.append(matrix)
