"""Groups of neighbours with many events, by Getis-Ord Gi* (Ord and Getis, 1995)."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, eye_array

from ..arrays import Array, Floats
from ..data.city import City
from ..data.neighbours import neighbour_matrix
from .discoveries import discoveries

_LEAST_AREA = 0.1
"""Of the median region's. One event in a sliver would otherwise be the densest place in town."""
_MOST_STEPS, _MOST_SUMS = 2**12, 2**20


@dataclass(frozen=True, eq=False)
class HotSpots:
    """[N] each. The figures are NaN where Gi* is undefined."""

    z: Floats
    p_value: Floats
    hot: Array


def hot_spots(city: City, counts: Floats) -> HotSpots:
    """Of events per square km or, without polygons, of `counts`. NaN leaves a region out."""
    known = np.flatnonzero(~np.isnan(counts))
    x = counts[known].clip(0)
    z, p_value = np.full((2, len(city)), np.nan)
    near = neighbour_matrix(city)[known][:, known]
    if near.nnz and np.ptp(x):
        if city.geography:
            areas = city.geography.areas[known]
            x = x / areas.clip(_LEAST_AREA * np.median(areas))
        weights = csr_array(near + eye_array(len(known)))
        z[known], p_value[known] = _gi_star(x, weights), _chance_of_as_much(x, weights)
    return HotSpots(z, p_value, discoveries(p_value))


def _gi_star(x: Floats, weights: csr_array) -> Floats:
    n, k = len(x), weights.sum(axis=1)
    deviation = x.std() * np.sqrt(k * (n - k) / (n - 1))
    return np.asarray(weights @ (x - x.mean()) / np.where(deviation > 0, deviation, np.nan))


def _chance_of_as_much(x: Floats, weights: csr_array) -> Floats:
    """That as many regions, drawn at random, sum to at least what each neighbourhood does.

    Events are too skewed for z to be normal: on a fine grid, two of them side by side can give a z
    of 5. So the values are rounded to steps, and their distribution is convolved with itself.
    """
    from scipy.fft import irfft, next_fast_len, rfft

    sizes, chance = np.diff(weights.indptr), np.ones(len(x))
    for k in np.unique(sizes).tolist():
        rows, most = np.flatnonzero(sizes == k), min(_MOST_STEPS, _MOST_SUMS // k)
        steps = np.rint(x / x.max() * most).astype(np.int64)
        length = next_fast_len(k * most + 1, real=True)
        of_sum = irfft(rfft(np.bincount(steps) / len(x), length) ** k, length)
        chance[rows] = of_sum[::-1].cumsum()[::-1][(weights[rows] @ steps).astype(np.int64)]
    return chance.clip(0, 1)
