"""The array types that cross module borders, and their rows as plain numbers."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


def picked(arrays: Sequence[Array], rows: Sequence[int]) -> Iterable[Sequence[Any]]:
    """For each row, its entry in every array, as Python's own numbers or lists of them."""
    if len(rows) == 1:  # The commonest read, and an index array costs more than all the rest.
        (row,) = rows
        return [[x.item(row) if x.ndim == 1 else x[row].tolist() for x in arrays]]
    chosen = np.array(rows, dtype=np.intp)
    return zip(*(x[chosen].tolist() for x in arrays), strict=True)
