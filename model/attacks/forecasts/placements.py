"""Ways to place false reports one after another, and the fewest of them that flip an answer."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ...arrays import Floats, Ints

MAX_REPORTS = 100_000


@dataclass(frozen=True)
class Placement:
    rows: Callable[[int], Ints]
    """The region, or cell, of each of the first so many reports."""
    sign: int
    """1 if they are added, and -1 if removed."""
    most: int = MAX_REPORTS

    def change(self, reports: int, size: int) -> Ints:
        return self.sign * np.bincount(self.rows(reports), minlength=size)


def batch(row: int) -> Placement:
    return Placement(lambda reports: np.full(reports, row), 1)


def emptying(rows: Ints, held: Floats) -> Placement:
    """Removes the whole reports that each row holds, row after row."""
    ends = np.floor(held.clip(0)).cumsum()
    return Placement(
        lambda reports: rows[np.searchsorted(ends, np.arange(reports), "right")],
        -1,
        min(int(ends.max(initial=0)), MAX_REPORTS),
    )


def fewest_reports(
    placements: list[Placement], flips: Callable[[Placement, int], bool]
) -> tuple[Placement, int | None]:
    """The number flips the region and one fewer does not, found by doubling and then halving."""
    best, fewest = placements[0], None
    for placement in placements:
        most = min(placement.most, fewest - 1 if fewest else MAX_REPORTS)
        # To beat an earlier placement, it must flip the region with one report fewer.
        low, high = 0, most if fewest else min(1, most)
        while high > low and not flips(placement, high):
            low, high = high, min(2 * high, most)
        if high > low:
            found = bisect_left(range(high), True, low + 1, key=partial(flips, placement))
            best, fewest = placement, found
    return best, fewest
