"""The baseline for a base: boosted trees on other cities, corrected by a city's known values."""

import warnings
from collections.abc import Sequence

import numpy as np
from scipy.special import xlogy
from scipy.stats import rankdata
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern, WhiteKernel

from eupas.model.arrays import Floats
from eupas.model.data.city import City
from eupas.model.data.neighbours import neighbour_matrix


def features(city: City) -> Floats:
    """Volumes, densities and the shape of trips; their means nearby; and all of these as ranks."""
    assert city.geography
    trips, centres, area = city.trips.toarray(), city.geography.centres, city.geography.areas
    km = np.linalg.norm(centres[:, None] - centres, axis=2)
    places = sum(table.counts.sum(1) for table in city.tables.values())
    volumes = np.log1p(np.column_stack([trips.sum(1), trips.sum(0), trips.diagonal(), places]))
    own = [volumes, volumes - np.log(area)[:, None], np.log(area)]
    shares = [x / x.sum(1, keepdims=True).clip(1) for x in (trips, trips.T)]
    for p in shares:
        own += [-xlogy(p, p).sum(1), (p * km).sum(1), p @ volumes[:, :2]]
    x, near = np.column_stack(own), neighbour_matrix(city).toarray()
    means = [p @ x for p in (near / near.sum(1, keepdims=True).clip(1), *shares)]
    x = np.column_stack([x, *means])
    return np.column_stack([x, rankdata(x, axis=0) / len(x)])


def transferred(others: Sequence[City], city: City, target: str) -> Floats:
    """Its values when none is known. The trees learn the root, which did better than the log."""
    x = np.vstack([features(other) for other in others])
    y = np.concatenate([other.targets[target] for other in others])
    trees = HistGradientBoostingRegressor(
        learning_rate=0.05, max_iter=300, max_leaf_nodes=15, max_features=0.3, random_state=0
    )
    return trees.fit(x[~np.isnan(y)], np.sqrt(y[~np.isnan(y)])).predict(features(city)).clip(0) ** 2


def corrected(city: City, guess: Floats, y: Floats) -> Floats:
    """A shift to the known values, and a Gaussian process over the map on what that misses.

    The median shift did better than a ratio, or a plain or robust line.
    """
    assert city.geography
    known, root, centres = ~np.isnan(y), np.sqrt(guess), city.geography.centres
    shifted = root + np.nanmedian(np.sqrt(y) - root)
    kernel = 0.5 * Matern(3, (1, 30), nu=0.5) + WhiteKernel(0.5, (0.1, 2))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        process = GaussianProcessRegressor(kernel, normalize_y=True)
        process.fit(centres[known], (np.sqrt(y) - shifted)[known])
    return (shifted + process.predict(centres)).clip(0) ** 2
