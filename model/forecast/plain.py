"""The two plain methods that a backtest stands beside."""

import numpy as np

from ..arrays import Floats


def plain_forecasts(counts: Floats, origins: range, year: int) -> tuple[Floats, Floats | None]:
    """Last year's mean, and the same period last year, for counts [N, P] from the first origin on.

    The second needs a whole year before that origin.
    """
    counts, first = counts.clip(0), origins[0]
    means = np.column_stack([counts[:, max(t - year, 0) : t].mean(1) for t in origins])
    same = counts[:, first - year : counts.shape[1] - year] if first >= year else None
    return means.repeat(origins.step, 1), same
