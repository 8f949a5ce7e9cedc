"""Groups of neighbours with many events, by Getis-Ord Gi* (Ord and Getis, 1995)."""

from dataclasses import dataclass
from math import comb
from typing import Self

import numpy as np
from scipy.sparse import csr_array, eye_array

from ..arrays import Array, Floats, Ints
from ..data.city import City
from ..data.neighbours import neighbour_matrix
from .discoveries import FALSE_DISCOVERY_RATE, discoveries

_LEAST_AREA = 0.1
"""Of the median region's. One event in a sliver would otherwise be the densest place in town."""
LEAST_Z = 1.96
_MOST_STEPS, _MOST_SUMS = 2**11, 2**18
_MOST_EXACT = 20


@dataclass(frozen=True, eq=False)
class HotSpots:
    """[N] each. The figures are NaN where Gi* is undefined."""

    z: Floats
    p_value: Floats
    hot: Array


@dataclass(frozen=True, eq=False)
class Neighbourhoods:
    """Of the n regions where a target is known. Every array here is of those alone."""

    known: Ints
    weights: csr_array
    """[n, n], 1 for each region and its neighbours."""
    areas: Floats

    @classmethod
    def of(cls, city: City, known: Ints) -> Self:
        weights = csr_array(neighbour_matrix(city)[known][:, known] + eye_array(len(known)))
        areas = city.geography.areas[known] if city.geography else np.ones(len(known))
        return cls(known, weights, areas.clip(_LEAST_AREA * np.median(areas)))

    @property
    def exist(self) -> bool:
        return bool(self.weights.nnz > len(self.known))

    def members(self, row: int) -> Ints:
        return np.sort(self.weights[[row]].indices)

    def judge(self, counts: Floats) -> HotSpots:
        z, p_value = np.full((2, len(counts)), np.nan)
        if (x := self._densities(counts)) is not None:
            z, p_value = _gi_star(x, self.weights), self._p_values(x, np.arange(len(x)))
        return HotSpots(z, p_value, discoveries(np.where(z <= LEAST_Z, 1, p_value)))

    def is_hot(self, counts: Floats, row: int) -> bool:
        """As `judge` has it, working out only the p-values that decide this region."""
        x = self._densities(counts)
        if x is None or (z := _gi_star(x, self.weights))[row] <= LEAST_Z:
            return False
        sizes, tested, p_value = np.diff(self.weights.indptr), ~(z <= LEAST_Z), np.ones(len(x))
        alike = sizes == sizes[row]
        for rows in map(np.flatnonzero, (tested & alike, tested & ~alike)):
            p_value[rows] = self._p_values(x, rows)
            # A p-value still left at 1 can only fall, which never undoes a discovery.
            if discoveries(p_value)[row]:
                return True
            if p_value[row] * len(x) > FALSE_DISCOVERY_RATE * tested.sum():
                break
        return False

    def _densities(self, counts: Floats) -> Floats | None:
        x = counts.clip(0)
        return x / self.areas if self.exist and np.ptp(x) else None

    def _p_values(self, x: Floats, rows: Ints) -> Floats:
        # Without the root, any group that held the busiest region would match a true cluster.
        return _chance_of_as_much(np.sqrt(x), self.weights[rows])


def hot_spots(city: City, counts: Floats) -> HotSpots:
    """Of events per square km or, without polygons, of `counts`. NaN leaves a region out."""
    known = np.flatnonzero(~np.isnan(counts))
    found = Neighbourhoods.of(city, known).judge(counts[known])
    z, p_value = np.full((2, len(city)), np.nan)
    hot = np.zeros(len(city), bool)
    z[known], p_value[known], hot[known] = found.z, found.p_value, found.hot
    return HotSpots(z, p_value, hot)


def _gi_star(x: Floats, weights: csr_array) -> Floats:
    n, k = len(x), weights.sum(axis=1)
    deviation = x.std() * np.sqrt(k * (n - k) / (n - 1))
    return np.asarray(weights @ (x - x.mean()) / np.where(deviation > 0, deviation, np.nan))


def _chance_of_as_much(x: Floats, weights: csr_array) -> Floats:
    """That as many regions, drawn at random, sum to at least what each neighbourhood does.

    Events are too skewed for z to be normal: on a fine grid, two of them side by side can give a z
    of 5. So the values are rounded to steps, and the distribution of their sum is worked out.
    """
    sizes, chance = np.diff(weights.indptr), np.ones(weights.shape[0])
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
