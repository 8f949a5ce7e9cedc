"""One progress bar, divided among the steps of a build."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate

Progress = Callable[[float], None]


def rising(progress: Progress) -> Progress:
    """Holds the bar still while work is done again."""
    most = 0.0

    def report(share: float) -> None:
        nonlocal most
        progress(most := max(most, share))

    return report


def steps(progress: Progress, weights: Sequence[int]) -> list[Progress]:
    """For each step, a function that takes the share of that step which is done."""
    total = max(sum(weights), 1)

    def report(before: int, weight: int, share: float) -> None:
        progress((before + weight * share) / total)

    starts = accumulate(weights, initial=0)
    return [partial(report, *step) for step in zip(starts, weights, strict=False)]
