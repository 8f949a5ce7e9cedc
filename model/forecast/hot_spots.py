"""Groups of neighbours with many events, by Getis-Ord Gi* (Ord and Getis, 1995)."""

from dataclasses import dataclass
from math import comb

import numpy as np
from scipy.sparse import csr_array, eye_array

from ..arrays import Array, Floats, Ints
from ..data.city import City
from ..data.neighbours import neighbour_matrix
from .discoveries import discoveries

_LEAST_AREA = 0.1
"""Of the median region's. One event in a sliver would otherwise be the densest place in town."""
_LEAST_Z = 1.96
_MOST_STEPS, _MOST_SUMS = 2**11, 2**18
_MOST_EXACT = 20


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
        z[known] = _gi_star(x, weights)
        # Without the root, any group that held the busiest region would match a true cluster.
        p_value[known] = _chance_of_as_much(np.sqrt(x), weights)
    return HotSpots(z, p_value, discoveries(np.where(z <= _LEAST_Z, 1, p_value)))


def _gi_star(x: Floats, weights: csr_array) -> Floats:
    n, k = len(x), weights.sum(axis=1)
    deviation = x.std() * np.sqrt(k * (n - k) / (n - 1))
    return np.asarray(weights @ (x - x.mean()) / np.where(deviation > 0, deviation, np.nan))


def _chance_of_as_much(x: Floats, weights: csr_array) -> Floats:
    """That as many regions, drawn at random, sum to at least what each neighbourhood does.

    Events are too skewed for z to be normal: on a fine grid, two of them side by side can give a z
    of 5. So the values are rounded to steps, and the distribution of their sum is worked out.
    """
    sizes, chance = np.diff(weights.indptr), np.ones(len(x))
    for k in np.unique(sizes).tolist():
        rows = np.flatnonzero(sizes == k)
        steps = np.rint(x / x.max() * min(_MOST_STEPS, _MOST_SUMS // k)).astype(np.int64)
        tail = _distribution_of_sum(steps, k)[::-1].cumsum()[::-1]
        chance[rows] = tail[(weights[rows] @ steps).astype(np.int64)]
    return chance.clip(0, 1)


def _distribution_of_sum(values: Ints, k: int) -> Floats:
    """The chance of each sum of `k` different regions' values, from its Fourier transform.

    That transform is an elementary symmetric polynomial, which Newton's identities give. For a
    large `k` they are slow and unstable, so a region may be drawn twice, which errs on the safe
    side.
    """
    from scipy.fft import fft, irfft, next_fast_len

    n, length = len(values), next_fast_len(k * int(values.max()) + 1, real=True)
    one, frequencies = fft(np.bincount(values), length), np.arange(length // 2 + 1)
    if k > min(_MOST_EXACT, n / 2):
        return np.asarray(irfft((one[frequencies] / n) ** k, length))
    powers = [(-1) ** i * one[(i + 1) * frequencies % length] for i in range(k)]
    symmetric: list[Array | float] = [np.ones(len(frequencies))]
    for j in range(1, k + 1):
        symmetric.append(sum(e * p for e, p in zip(symmetric[::-1], powers, strict=False)) / j)
    return np.asarray(irfft(symmetric[k] / float(comb(n, k)), length))
