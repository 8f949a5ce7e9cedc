"""Square cells as regions.

The cells are those of the boundary's UTM zone, counted from that zone's origin on the equator.
So a cell's place and id do not depend on where the boundary happens to start.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from pyproj import Proj

from eupas.model.arrays import Array, Floats, Ints
from eupas.model.errors import EupasError
from eupas.model.threads import taking_turns

from ..limits import MAX_GRID_METRES, check_regions
from ..tally import OUTSIDE
from .polygons import PolygonIndex
from .shapes import cut_at_antimeridian

_FALSE_EASTING, _EARTH_RADIUS = 500_000, 6_371_000
_TOUCH = 1e-3
"""Metres. A cell that reaches no further into the boundary only touches it."""
_STEP = 0.002
"""Degrees. An edge this short bows by about a millimetre."""
_QUARTERS = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
_AROUND = [(east, north) for east in (-1, 0, 1) for north in (-1, 0, 1) if east or north]


@dataclass(frozen=True, eq=False)
class Grid:
    zone: int
    side: float
    cells: Ints
    """[N, 2], each cell's column and row, sorted."""

    @cached_property
    def projection(self) -> Proj:
        return _utm(self.zone)

    def ids(self) -> tuple[str, ...]:
        return tuple(
            f"{self.zone}-{'EW'[column < 0]}{abs(column)}-{'NS'[row < 0]}{abs(row)}"
            for column, row in self.cells.tolist()
        )

    def shapes(self) -> Array:
        corners = (self.cells[:, None] + _QUARTERS[[0, 2, 3, 1]]) * self.side
        degrees = self.projection(corners[..., 0], corners[..., 1], inverse=True)
        return cut_at_antimeridian(shapely.polygons(np.stack(degrees, axis=-1)))

    def window(self) -> shapely.Polygon | None:
        """A box in degrees around all cells, unless they lie across longitude 180."""
        x, y = (self.cells.T + 0.5) * self.side
        lon, lat = self.projection(x, y, inverse=True)
        margin = self.side / 100_000 / np.cos(np.radians(np.abs(lat).max()))
        box = shapely.box(
            lon.min() - margin, lat.min() - margin, lon.max() + margin, lat.max() + margin
        )
        return box if np.abs(lon).max() + margin < 180 and np.ptp(lon) < 180 else None

    def in_cells(self, shapes: Array) -> Array:
        """From degrees to columns and rows."""
        flat = _projected(shapes, self.projection)
        return np.asarray(shapely.transform(flat, lambda metres: metres / self.side))

    def borders(self) -> Ints:
        """[2, E], the cells that share an edge or a corner."""
        others = np.array([self.find(*(self.cells + step).T) for step in _AROUND])
        return np.array([np.nonzero(others >= 0)[1], others[others >= 0]])

    def find(self, columns: Array, rows: Array) -> Ints:
        """The position of each cell, or OUTSIDE."""
        wanted = self._key(columns, rows)
        at = np.searchsorted(self._keys, wanted).clip(max=len(self.cells) - 1)
        return np.where(self._keys[at] == wanted, at, OUTSIDE)

    @cached_property
    def _keys(self) -> Floats:
        return self._key(*self.cells.T)

    def _key(self, columns: Array, rows: Array) -> Floats:
        """Floats, so that NaN matches no cell."""
        low, high = self._rows
        return np.where((rows >= low) & (rows <= high), columns * (high - low + 1.0) + rows, np.nan)

    @cached_property
    def _rows(self) -> tuple[int, int]:
        return self.cells[:, 1].min(), self.cells[:, 1].max()


class GridLocator:
    """Places points by arithmetic, and answers as the cells' polygons would."""

    def __init__(self, grid: Grid, wkb: Array) -> None:
        self._grid, self._exact = grid, PolygonIndex(wkb)
        self.bounds, self.best_batch = self._exact.bounds, 0
        # A polygon's edges are straight in degrees, so they bow by under this share of a side.
        latitude = np.radians(np.abs(self.bounds[1::2]).max())
        self._bow = grid.side * (1 + np.tan(latitude)) / (4 * _EARTH_RADIUS) + 1e-6 / grid.side

    def locate(self, x: Floats, y: Floats) -> Ints:
        west, south, east, north = self.bounds
        near = np.flatnonzero((x >= west) & (x <= east) & (y >= south) & (y <= north))
        with np.errstate(invalid="ignore"):
            cells, within = np.divmod(self._grid.projection(x[near], y[near]), self._grid.side)
        found = np.full(len(x), OUTSIDE)
        found[near] = self._grid.find(*cells)
        unsure = near[(np.abs(within / self._grid.side - 0.5) > 0.5 - self._bow).any(axis=0)]
        found[unsure] = self._exact.locate(x[unsure], y[unsure])
        return found


def cut_into_squares(boundary: Array, side: float, zone: int | None = None) -> Grid:
    """Every cell that overlaps the boundary, so that no point within it is left outside."""
    zone = zone or _zone(boundary)
    flat = _projected(boundary, _utm(zone))
    with taking_turns():
        bounds = shapely.total_bounds(flat)
    if not (np.abs(shapely.get_coordinates(flat)[:, 0] - _FALSE_EASTING) < MAX_GRID_METRES).all():
        raise EupasError(
            f"The boundary reaches over {MAX_GRID_METRES / 1000:,.0f} km east or west of its "
            "middle, where the cells of a `grid` would differ in size. Use `h3` instead."
        )
    remedy = f"Choose a `grid` of more than {side:g} metres, or a smaller boundary."
    check_regions(shapely.area(flat).max() / side / side, remedy)
    # Large cells are quartered, so the work follows the boundary and not the box around it.
    level = max(0, int(np.ceil(np.log2((bounds[2:] - bounds[:2]).max() / side))))
    cells = (bounds[:2] // (side * 2**level)).astype(np.int64) + _QUARTERS
    while True:
        size = side * 2**level
        boxes = shapely.box(*(cells * size + _TOUCH).T, *((cells + 1) * size - _TOUCH).T)
        cells = cells[np.unique(shapely.STRtree(boxes).query(flat, "intersects")[1])]
        check_regions(len(cells), remedy)
        if not level:
            return Grid(zone, side, np.unique(cells, axis=0))
        level, cells = level - 1, (2 * cells[:, None] + _QUARTERS).reshape(-1, 2)


@taking_turns()
def _utm(zone: int) -> Proj:
    return Proj(proj="utm", zone=zone, ellps="WGS84")


def _projected(shapes: Array, projection: Proj) -> Array:
    """An edge that is straight in degrees is curved in metres."""
    curved = shapes.copy()
    points, owners = shapely.get_coordinates(shapes, return_index=True)
    long = (np.abs(np.diff(points, axis=0)).max(axis=1, initial=0) > _STEP) & (np.diff(owners) == 0)
    rows = np.unique(owners[1:][long])
    curved[rows] = shapely.segmentize(shapes[rows], _STEP)
    return np.asarray(shapely.transform(curved, projection, interleaved=False))


def _zone(boundary: Array) -> int:
    """Of the boundary's centre of area, which may be on either side of longitude 180."""
    parts = shapely.get_parts(boundary)
    directions = np.exp(1j * np.radians(shapely.get_x(shapely.centroid(parts))))
    longitude = np.angle(directions @ shapely.area(parts), deg=True)
    return int((longitude + 180) // 6) % 60 + 1
