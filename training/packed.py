"""Polygons held as WKB, and unpacked a few at a time.

A city keeps its polygons as WKB. Shapely's form is half as large again, and the index that
speeds up tests of a polygon is several times as large.
"""

from collections.abc import Iterator

import numpy as np
import shapely

from eupas.model.arrays import Array, Ints

CHUNK_BYTES = 2**22


def pack(shapes: Array) -> Array:
    return np.asarray(shapely.to_wkb(shapes, output_dimension=2, byte_order=1))


def sizes(wkb: Array) -> Ints:
    return np.fromiter(map(len, wkb), np.int64, len(wkb))


def chunks(weights: Ints, limit: int) -> list[Ints]:
    """Runs of positions, each weighing about the limit."""
    ends = np.flatnonzero(np.diff(np.cumsum(weights) // limit)) + 1
    return np.split(np.arange(len(weights)), ends)


def unpacked(wkb: Array) -> Iterator[tuple[Ints, Array]]:
    """Runs of positions, and their polygons."""
    for rows in chunks(sizes(wkb), CHUNK_BYTES):
        yield rows, shapely.from_wkb(wkb[rows])
