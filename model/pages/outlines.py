"""A city's regions as SVG paths."""

from dataclasses import dataclass

import numpy as np
import shapely

from ..arrays import Array
from ..data.city import Geography

SIZE = 3_000
"""The map's longer side. Coordinates are whole numbers, which keeps a large city's file small."""
_KM_IN_A_DEGREE = 111.195


@dataclass(frozen=True)
class Outlines:
    shapes: Array
    paths: list[str]
    width: int
    height: int
    km: float
    """The length of a kilometre."""

    @classmethod
    def of(cls, geography: Geography) -> "Outlines":
        """North is up."""
        points = shapely.get_coordinates(geography.shapes)
        # Longitudes count from the first one, so a city on the 180th meridian stays in one piece.
        points[:, 0] = (points[:, 0] - points[0, 0] + 180) % 360 - 180
        points *= np.cos(np.radians(points[:, 1].min() + points[:, 1].max()) / 2), -1
        points -= points.min(0)
        zoom = SIZE / points.max()
        shapes = shapely.set_coordinates(geography.shapes.copy(), points * zoom)
        width, height = np.ceil(points.max(0) * zoom).astype(int).tolist()
        paths = _paths(shapely.simplify(shapes, 1))
        return cls(shapes, paths, width, height, zoom / _KM_IN_A_DEGREE)

    def middle(self, row: int) -> Array:
        """A point inside the region."""
        return np.asarray(shapely.get_coordinates(shapely.point_on_surface(self.shapes[row]))[0])

    @property
    def scale_km(self) -> float:
        """A round distance of at most a quarter of the map's longer side."""
        most = SIZE / 4 / self.km
        power = 10 ** np.floor(np.log10(most))
        return float(max(m * power for m in (1, 2, 5) if m * power <= most))


def _paths(shapes: Array) -> list[str]:
    parts, shape_of_part = shapely.get_parts(shapes, return_index=True)
    rings, part_of_ring = shapely.get_rings(parts, return_index=True)
    points = shapely.get_coordinates(rings).round().astype(int)
    sizes = shapely.get_num_coordinates(rings)
    starts, steps = sizes.cumsum() - sizes, np.diff(points, axis=0, prepend=0)
    steps[starts] = points[starts]
    numbers, paths = list(map(str, steps.ravel().tolist())), [""] * len(shapes)
    for row, start, size in np.column_stack([shape_of_part[part_of_ring], starts, sizes]).tolist():
        x, y, *moves = numbers[2 * start : 2 * (start + size - 1)]
        paths[row] += f"M{x} {y}l{' '.join(moves).replace(' -', '-')}z"
    return paths
