"""The figures that are served for each region and target."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from ..arrays import Array, Floats


@dataclass(frozen=True, eq=False)
class Estimates:
    """[N, T] each, or [N] for one target."""

    prediction: Floats
    """The expected value."""
    median: Floats
    lower: Floats
    upper: Floats
    deviation: Floats
    """The standard deviation."""
    extrapolated: Array

    @classmethod
    def stacked(cls, columns: Sequence[Self], regions: int) -> Self:
        arrays = (np.array([getattr(c, f.name) for c in columns]) for f in fields(cls))
        return cls(*(array.reshape(-1, regions).T for array in arrays))

    def column(self, column: int) -> Self:
        return type(self)(*(array[:, column] for array in vars(self).values()))
