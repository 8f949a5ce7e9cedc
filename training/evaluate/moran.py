"""Moran's I (Moran, 1950) with row-standardised weights, tested for residuals of unequal spread."""

from math import erfc, sqrt

import numpy as np
from scipy.sparse import csr_array, diags_array

from eupas.model.arrays import Floats
from eupas.model.schemas.evaluation import Moran

DRAWS = 999
_DRAWN_REGIONS = 2_000
"""Past this the draws are slow, and a normal distribution describes them well."""


def moran(values: Floats, neighbours: csr_array, seed: int = 0) -> Moran | None:
    """Over the values that are not NaN. None if they are constant or none are neighbours.

    Chance flips each value's sign and leaves it in place (the wild bootstrap). Shuffling would
    also scatter the large errors, which gather downtown even when they are independent.
    """
    known = np.flatnonzero(~np.isnan(values))
    w = neighbours[known][:, known]
    z, n = values[known] - values[known].mean(), len(known)
    if not w.nnz or not z.any():
        return None
    w = diags_array(1 / w.sum(axis=1).clip(1)) @ w
    w = (w + w.T) * (n / w.sum() / 2)

    def statistic(z: Floats) -> Floats:
        z = z - z.mean(0)
        return np.asarray((z * (w @ z)).sum(0) / np.square(z).sum(0).clip(1e-300))

    i, expected = float(statistic(z)), -1 / (n - 1)
    if n > _DRAWN_REGIONS:
        shares = np.square(z) / np.square(z).sum()
        p = erfc(abs(i - expected) / max(2 * sqrt(shares @ (w.power(2) @ shares)), 1e-300))
        return Moran(i=i, expected=expected, p_value=max(p, 1 / (DRAWS + 1)))
    chance = statistic(z[:, None] * np.random.default_rng(seed).choice([-1, 1], (n, DRAWS)))
    as_extreme = np.count_nonzero(np.abs(chance - expected) >= abs(i - expected) - 1e-12)
    return Moran(i=i, expected=expected, p_value=(as_extreme + 1) / (DRAWS + 1))
