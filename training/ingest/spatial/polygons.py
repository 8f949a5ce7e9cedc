"""The exact test of which polygon holds a point."""

import numpy as np
import shapely

from eupas.model.arrays import Array, Floats, Ints

from ... import packed
from ..tally import OUTSIDE

_KEPT_BYTES = 2**25
"""Up to this much WKB, the polygons stay unpacked and indexed between calls."""

_WORTH_INDEXING = 30
"""Points that one polygon is tested against."""


class PolygonIndex:
    """A point on a border or in an overlap goes to the smallest polygon, then to the first."""

    def __init__(self, wkb: Array) -> None:
        self._wkb, self._sizes = wkb, packed.sizes(wkb)
        areas, bounds = np.empty(len(wkb)), np.empty((len(wkb), 4))
        for rows, shapes in packed.unpacked(wkb):
            areas[rows], bounds[rows] = shapely.area(shapes), shapely.bounds(shapes)
        self.bounds = np.array([*bounds[:, :2].min(axis=0), *bounds[:, 2:].max(axis=0)])
        self._by_size = np.argsort(areas, kind="stable")
        self._ranks = np.argsort(self._by_size)
        self._tree = shapely.STRtree(shapely.box(*bounds.T))
        self._kept = shapely.from_wkb(wkb) if self._sizes.sum() <= _KEPT_BYTES else None
        shapely.prepare(self._kept)

    @property
    def best_batch(self) -> int:
        """Points for one call. Each call unpacks the polygons again, unless they are kept."""
        return 0 if self._kept is not None else min(8 * len(self._wkb), 1_000_000)

    def locate(self, x: Floats, y: Floats) -> Ints:
        """The position of each point's polygon, or OUTSIDE."""
        points, polygons = self._tree.query(shapely.points(x, y))
        hit = self._holds(polygons, x[points], y[points])
        smallest = np.full(len(x), len(self._wkb))
        np.minimum.at(smallest, points[hit], self._ranks[polygons[hit]])
        return np.asarray(np.append(self._by_size, OUTSIDE)[smallest])

    def _holds(self, polygons: Ints, x: Floats, y: Floats) -> Array:
        if self._kept is not None:
            return np.asarray(shapely.intersects_xy(self._kept[polygons], x, y))
        hit, order, done = np.zeros(len(x), dtype=bool), np.argsort(polygons), 0
        needed, tests = np.unique(polygons, return_counts=True)
        for rows in packed.chunks(self._sizes[needed], packed.CHUNK_BYTES):
            shapes = shapely.from_wkb(self._wkb[needed[rows]])
            shapely.prepare(shapes[tests[rows] >= _WORTH_INDEXING])
            pairs = order[done : done + tests[rows].sum()]
            hit[pairs] = shapely.intersects_xy(shapes.repeat(tests[rows]), x[pairs], y[pairs])
            done += len(pairs)
        return hit
