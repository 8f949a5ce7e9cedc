"""Moran's I (Moran, 1950) with row-standardised weights and a permutation test."""

import numpy as np
from scipy.sparse import csr_array, diags_array

from eupas.model.arrays import Floats
from eupas.model.schemas.evaluation import Moran

PERMUTATIONS = 999


def moran(values: Floats, neighbours: csr_array, seed: int = 0) -> Moran | None:
    """Over the values that are not NaN. None if they are constant or none are neighbours."""
    known = np.flatnonzero(~np.isnan(values))
    w = neighbours[known][:, known]
    z = values[known] - values[known].mean()
    if not w.nnz or not z.any():
        return None
    w = diags_array(1 / w.sum(axis=1).clip(1)) @ w
    scale = len(z) / w.sum() / np.square(z).sum()

    def statistic(z: Floats) -> float:
        return float(scale * (z * (w @ z)).sum())

    rng = np.random.default_rng(seed)
    i, expected = statistic(z), -1 / (len(z) - 1)
    chance = np.array([statistic(rng.permutation(z)) for _ in range(PERMUTATIONS)])
    as_extreme = np.count_nonzero(np.abs(chance - expected) >= abs(i - expected) - 1e-12)
    return Moran(i=i, expected=expected, p_value=(as_extreme + 1) / (PERMUTATIONS + 1))
