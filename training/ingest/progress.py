"""One progress bar, divided among the steps of a build."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate

Progress = Callable[[float], None]


def steps(progress: Progress, weights: Sequence[int]) -> list[Progress]:
    """For each step, a function that takes the share of that step which is done."""
    total = max(sum(weights), 1)

    def report(before: int, weight: int, share: float) -> None:
        progress((before + weight * share) / total)

    starts = accumulate(weights, initial=0)
    return [partial(report, *step) for step in zip(starts, weights, strict=False)]
