"""Quantiles of overdispersed counts."""

import numpy as np

from ..arrays import Array, Floats

LEVELS = np.array([0.05, 0.5, 0.95])
_Z = np.array([-1.6449, 0, 1.6449])
_SUMMED = 30
"""Past this mean the distribution is as good as a gamma."""


def count_quantiles(mean: Array, variance: Array) -> Array:
    """[3, ...]: the lower end of the 90% interval, the median and the upper end.

    The distribution is negative binomial, and the ends are whole numbers that belong to the
    interval, so it holds at least 90%.
    """
    m = np.maximum(mean, 1e-12, dtype=np.float64).ravel()
    excess = np.maximum(variance.ravel() / m - 1, 1e-6)
    found, large = np.zeros((3, m.size)), m > _SUMMED
    # Wilson and Hilferty's cube root.
    spread = np.sqrt((1 + excess[large]) / m[large]) / 3
    found[:, large] = (m[large] * (1 - spread**2 + _Z[:, None] * spread).clip(0) ** 3).round()
    found[:, ~large] = _by_summing(m[~large] / excess[~large], excess[~large])
    return found.reshape(3, *mean.shape)


def _by_summing(size: Floats, excess: Floats) -> Floats:
    """Each cell leaves the sum once it is past its upper end, so sparse cells cost one step."""
    found, cells = np.zeros((3, len(size))), np.arange(len(size))
    odds, mass = excess / (1 + excess), np.exp(-size * np.log1p(excess))
    below, count = mass, 0
    while (going := below < LEVELS[-1]).any():
        cells, size, odds, mass, below = (x[going] for x in (cells, size, odds, mass, below))
        found[:, cells] += below < LEVELS[:, None]
        mass = mass * odds * (size + count) / (count + 1)
        below, count = below + mass, count + 1
    return found
