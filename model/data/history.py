"""A target's counts in each region, period by period."""

from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from ..arrays import Array, Ints

Period = Literal["day", "week", "month", "quarter", "year"]

_UNITS: dict[Period, tuple[str, int, int]] = {
    "day": ("D", 1, 0),
    "week": ("D", 7, 3),  # 1970 began on a Thursday, and a week begins on Monday.
    "month": ("M", 1, 0),
    "quarter": ("M", 3, 0),
    "year": ("Y", 1, 0),
}
"""NumPy's unit, the units in a period, and how many of them period 0 starts before 1970."""


def period_numbers(days: Array, period: Period) -> Ints:
    """The period that holds each `datetime64` day, counted from the one that holds 1970-01-01."""
    unit, length, lead = _UNITS[period]
    return np.asarray((days.astype(f"datetime64[{unit}]").astype(np.int64) + lead) // length)


def first_days(numbers: Ints, period: Period) -> Array:
    """The `datetime64` day on which each numbered period starts."""
    unit, length, lead = _UNITS[period]
    return (numbers * length - lead).astype(f"datetime64[{unit}]").astype("datetime64[D]")


@dataclass(frozen=True, eq=False)
class History:
    """Whole periods, with no gap. Its rows mean nothing where the target is unknown."""

    period: Period
    start: date
    """The first day of the first period."""
    counts: csr_array
    """[N, P]."""

    def __len__(self) -> int:
        return int(self.counts.shape[1])

    @property
    def first(self) -> int:
        """The number of its first period."""
        return int(period_numbers(np.array(self.start, "datetime64[D]"), self.period))

    def starts(self, ahead: int = 0) -> Array:
        """The first day of each of its periods, and of so many more."""
        return first_days(self.first + np.arange(len(self) + ahead), self.period)

    def coming(self, periods: int) -> tuple[str, ...]:
        """The first day of each of so many periods after its last, in ISO form."""
        return _coming(self.period, self.start, len(self), periods)


@lru_cache(maxsize=256)
def _coming(period: Period, start: date, skipped: int, count: int) -> tuple[str, ...]:
    first = period_numbers(np.array(start, "datetime64[D]"), period) + skipped
    return tuple(np.datetime_as_string(first_days(first + np.arange(count), period)).tolist())
