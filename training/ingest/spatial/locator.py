"""Which polygon holds each of many points.

A raster over the polygons answers most points with one look-up. Only those in a cell that a
border crosses take the exact test, so the answer is always the exact test's.
"""

import numpy as np
import shapely
from scipy import ndimage

from eupas.model.arrays import Array, Floats, Ints

from ..tally import OUTSIDE

_BORDER = -3


class Locator:
    """A point on a border or in an overlap goes to the smallest polygon, then to the first."""

    def __init__(self, shapes: Array) -> None:
        self._by_size = np.argsort(shapely.area(shapes), kind="stable")
        self._shapes = shapes[self._by_size]
        shapely.prepare(self._shapes)
        self._tree = shapely.STRtree(self._shapes)
        self._side = 2048 if len(shapes) < 2000 else 4096
        self.bounds = shapely.total_bounds(shapes)
        # Two cells of margin make the rim, where far points are sent, wholly outside.
        self._step = (self.bounds[2:] - self.bounds[:2]) / (self._side - 5)
        self._corner = self.bounds[:2] - 2.5 * self._step
        self._raster = self._rasterise()

    def locate(self, x: Floats, y: Floats) -> Ints:
        """The position of each point's polygon, or OUTSIDE."""
        found: Ints = self._raster.take(self._cell(x, 0) * self._side + self._cell(y, 1)).astype(
            np.int64
        )
        unsure = np.flatnonzero(found == _BORDER)
        found[unsure] = self._exact(x[unsure], y[unsure])
        return found

    def _cell(self, values: Floats, axis: int) -> Array:
        cells = values - self._corner[axis]
        cells /= self._step[axis]
        # Unlike clip, these two turn NaN into a bound.
        return np.asarray(
            np.fmin(np.fmax(cells, 0, out=cells), self._side - 1, out=cells), np.int32
        )

    def _exact(self, x: Floats, y: Floats) -> Ints:
        points, shapes = self._tree.query(shapely.points(x, y))
        hit = shapely.intersects_xy(self._shapes[shapes], x[points], y[points])
        smallest = np.full(len(x), len(self._shapes))
        np.minimum.at(smallest, points[hit], shapes[hit])
        return np.asarray(np.append(self._by_size, OUTSIDE)[smallest])

    def _rasterise(self) -> Array:
        # Cells that are connected without crossing a border share one answer.
        patches, count = ndimage.label(~self._border_cells())
        patches = patches.ravel()
        example = np.zeros(count + 1, dtype=np.int32)
        example[patches] = np.arange(self._side**2, dtype=np.int32)
        middles = (
            self._corner + (np.column_stack(np.divmod(example, self._side)) + 0.5) * self._step
        )
        answers = self._exact(*middles.T).astype(np.int32)
        answers[0] = _BORDER
        return np.asarray(answers[patches])

    def _border_cells(self) -> Array:
        """Every cell within a quarter of a cell of vertices that are under half a cell apart."""
        border = np.zeros((self._side, self._side), dtype=bool)
        for start in range(0, len(self._shapes), 1000):
            outlines = shapely.boundary(self._shapes[start : start + 1000])
            in_cells = shapely.transform(outlines, lambda xy: (xy - self._corner) / self._step)
            vertices = shapely.get_coordinates(shapely.segmentize(in_cells, 0.45))
            for shift in ((-1, -1), (-1, 1), (1, -1), (1, 1)):
                border[tuple((vertices + np.divide(shift, 4)).astype(np.int32).T)] = True
        return border
