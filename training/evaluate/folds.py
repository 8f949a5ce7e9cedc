"""Which regions are held out together."""

import numpy as np

from eupas.model.arrays import Ints
from eupas.model.data.city import City

FOLDS = 5
"""Regions with no known value form one more fold, whose head learns from every known one."""


def random_folds(city: City) -> Ints:
    """[N, T]. Benchmarks keep the papers' order. Other cities often come sorted, so shuffle."""
    n = len(city)
    order = np.arange(n) if city.benchmark else np.random.default_rng(0).permutation(n)
    folds = np.full(city.observed.shape, FOLDS)
    for fold, values in zip(folds.T, city.observed.T, strict=True):
        for number, rows in enumerate(np.array_split(order[~np.isnan(values[order])], FOLDS)):
            fold[rows] = number
    return folds


def spatial_folds(city: City) -> Ints:
    """[N, T]: compact blocks of equal size, cut across the longer axis of what remains."""
    assert city.geography
    centres = city.geography.centres
    folds = np.full(city.observed.shape, FOLDS)

    def cut(fold: Ints, rows: Ints, first: int, parts: int) -> None:
        if parts == 1:
            fold[rows] = first
            return
        points = centres[rows] - centres[rows].mean(0)
        axis = np.linalg.eigh(points.T @ points)[1][:, -1]
        rows = rows[np.argsort(points @ (axis * np.sign(axis[np.abs(axis).argmax()])), stable=True)]
        left = parts // 2
        size = len(rows) * left // parts
        cut(fold, rows[:size], first, left)
        cut(fold, rows[size:], first + left, parts - left)

    for fold, values in zip(folds.T, city.observed.T, strict=True):
        cut(fold, np.flatnonzero(~np.isnan(values)), 0, FOLDS)
    return folds
