"""Which of many tests to believe."""

import numpy as np

from ..arrays import Array, Floats

FALSE_DISCOVERY_RATE = 0.05


def discoveries(p_values: Floats) -> Array:
    """A mask, by Benjamini and Hochberg's (1995) rule. NaN is no test.

    SciPy's own would cost a server the import of `scipy.stats`.
    """
    ordered = np.sort(p_values[~np.isnan(p_values)])
    passed = ordered * len(ordered) <= FALSE_DISCOVERY_RATE * np.arange(1, len(ordered) + 1)
    return np.asarray(p_values <= ordered[passed].max(initial=-1))
