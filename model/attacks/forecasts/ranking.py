"""The regions forecast to be busiest, from expected counts [N, H] and the mask of known ones."""

import numpy as np

from ...arrays import Array, Floats, Ints

_TOP_REGIONS = 10


def ranked(mean: Floats, known: Array) -> Ints:
    rows = np.flatnonzero(known)
    return rows[np.argsort(-mean[rows].sum(1), kind="stable")]


def top_regions(mean: Floats, known: Array) -> Ints:
    return ranked(mean, known)[: top_count(known)]


def top_count(known: Array) -> int:
    """Fewer in a small city, where most regions would be among them."""
    return max(min(_TOP_REGIONS, int(known.sum()) // 4), 1)
