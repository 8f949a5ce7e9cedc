"""Which polygon holds each of many points.

A raster over the polygons answers most points with one look-up. Only those in a cell that a
border crosses take the exact test, so the answer is always the exact test's.
"""

import numpy as np
import shapely
from scipy import ndimage

from eupas.model.arrays import Array, Floats, Ints

from ... import packed
from .polygons import PolygonIndex

_BORDER = -3


class Locator:
    def __init__(self, polygons: Array) -> None:
        """Takes shapes or their WKB."""
        wkb = polygons if isinstance(polygons[0], bytes) else packed.pack(polygons)
        self._exact = PolygonIndex(wkb)
        self._side = 2048 if len(wkb) < 2000 else 4096
        self.bounds, self.best_batch = self._exact.bounds, self._exact.best_batch
        # Two cells of margin make the rim, where far points are sent, wholly outside.
        self._step = (self.bounds[2:] - self.bounds[:2]) / (self._side - 5)
        self._corner = self.bounds[:2] - 2.5 * self._step
        self._raster = self._rasterise(wkb)

    def locate(self, x: Floats, y: Floats) -> Ints:
        """The position of each point's polygon, or OUTSIDE."""
        found: Ints = self._raster.take(self._cell(x, 0) * self._side + self._cell(y, 1)).astype(
            np.int64
        )
        unsure = np.flatnonzero(found == _BORDER)
        found[unsure] = self._exact.locate(x[unsure], y[unsure])
        return found

    def _cell(self, values: Floats, axis: int) -> Array:
        cells = values - self._corner[axis]
        cells /= self._step[axis]
        # Unlike clip, these two turn NaN into a bound.
        return np.asarray(
            np.fmin(np.fmax(cells, 0, out=cells), self._side - 1, out=cells), np.int32
        )

    def _rasterise(self, wkb: Array) -> Array:
        # Cells that are connected without crossing a border share one answer.
        patches, count = ndimage.label(~self._border_cells(wkb))
        patches = patches.ravel()
        example = np.zeros(count + 1, dtype=np.int32)
        example[patches] = np.arange(self._side**2, dtype=np.int32)
        middles = (
            self._corner + (np.column_stack(np.divmod(example, self._side)) + 0.5) * self._step
        )
        answers = self._exact.locate(*middles.T).astype(np.int32)
        answers[0] = _BORDER
        return np.asarray(answers[patches])

    def _border_cells(self, wkb: Array) -> Array:
        """Every cell within a quarter of a cell of vertices that are under half a cell apart."""
        border = np.zeros((self._side, self._side), dtype=bool)
        for _, shapes in packed.unpacked(wkb):
            outlines = shapely.boundary(shapes)
            in_cells = shapely.transform(outlines, lambda xy: (xy - self._corner) / self._step)
            vertices = shapely.get_coordinates(shapely.segmentize(in_cells, 0.45))
            for shift in ((-1, -1), (-1, 1), (1, -1), (1, 1)):
                border[tuple((vertices + np.divide(shift, 4)).astype(np.int32).T)] = True
        return border
