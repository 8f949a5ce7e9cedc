"""Which periods a trend compares, and the counts in them."""

from dataclasses import dataclass
from math import ceil

import numpy as np
from scipy.sparse import csc_array, csr_array

from ..arrays import Floats, Ints
from ..data.history import History, Period
from ..errors import EupasError

_YEAR: dict[Period, int] = {"day": 364, "week": 52, "month": 12, "quarter": 4, "year": 1}
"""Periods in a year. Days come in whole weeks, so that a Saturday is compared with a Saturday."""


@dataclass(frozen=True)
class Window:
    """The last `length` periods, to compare with those `lag` periods earlier."""

    length: int
    lag: int
    same_season: bool

    @classmethod
    def of(cls, history: History, length: int | None) -> "Window":
        periods, year = len(history), _YEAR[history.period]
        seasonal = periods > year

        def lag(length: int) -> int:
            # The allowance lets 365 days or 53 weeks pass for one year.
            return max(length, year * ceil(length / year / 1.02)) if seasonal else length

        fitting = [n for n in range(1, periods // 2 + 1) if n + lag(n) <= periods]
        if not fitting:
            raise EupasError(
                f"A trend takes two periods, and this history has one {history.period}. Add "
                "earlier events or choose a shorter `period`, then build and train again."
            )
        length = length or min(year, fitting[-1])
        if length > fitting[-1]:
            earlier = "the same season of an earlier year" if seasonal else "as many before it"
            raise EupasError(
                f"A history of {periods} {history.period}s is too short to compare a `window` of "
                f"{length} with {earlier}. Ask for at most {fitting[-1]}, or add earlier events, "
                "then build and train again."
            )
        return cls(length, lag(length), seasonal)


def window_sums(counts: csr_array, ends: Ints, length: int) -> Floats:
    """[*ends.shape, N]: the `length` periods before each end, or zero if they start too early."""
    periods, last = np.arange(counts.shape[1])[:, None], ends.ravel()
    inside = (periods < last) & (periods >= last - length) & (last >= length)
    sums = (counts @ csc_array(inside, dtype=np.float64)).T.toarray()
    return np.asarray(sums.reshape(*ends.shape, -1))
