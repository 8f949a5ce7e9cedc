"""Enough of a city to know it again, or any city that overlaps it, without its values."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from ..arrays import Array, Floats
from .city import City

_DEPTH = 0.8
"""Circles must lie closer than this share of their radii, since two maps of a border differ."""
_LONG_ID = 9
"""Digits. A shorter id, such as a tract's without its county, recurs in other cities."""
_CELLS, _RECORDS = 5, 30
"""A row with fewer of either could recur by chance."""
_SHARE, _LEAST = 0.1, 3


@dataclass(frozen=True, eq=False)
class Footprint:
    circles: Floats
    """[n, 3], the largest circle in each region, in degrees. A generated city is nowhere."""
    regions: Array
    """Hashes of its long ids and its distinctive rows."""
    wholes: Array
    """Hashes of each target's values, and of its name with its ids."""

    @classmethod
    def of(cls, city: City) -> Self:
        tables = [table.counts for table in city.tables.values()]
        rows = [_row_keys(csr_array(x)) for x in (city.trips, *tables)]
        long_ids = [i.lstrip("0") for i in city.ids if len(i) >= _LONG_ID and i.isdigit()]
        values = [np.sort(y[~np.isnan(y)]) for y in city.targets.values()]
        wholes = [repr(y.tolist()) for y in values if len(np.unique(y)) >= 2 * _CELLS]
        if not city.synthetic and not city.geography:
            wholes.append(repr((city.name, sorted(city.ids))))
        keys = [*map(repr, np.concatenate(rows).tolist()), *long_ids]
        return cls(_circles(city), _hashes(keys), _hashes(wholes))

    def shares_with(self, other: "Footprint") -> str | None:
        """What shows the two to be partly the same place, if anything does."""
        if overlapping := _overlapping(self.circles, other.circles):
            return f"at least {overlapping:,} of its regions overlap regions of that city"
        if np.isin(self.wholes, other.wholes).any():
            return "it has that city's values of a target, or its name and ids"
        shared = np.isin(self.regions, other.regions).sum()
        if shared >= max(_LEAST, _SHARE * min(len(self.regions), len(other.regions))):
            return "many of its regions have the ids or the counts of that city's"
        return None


def _circles(city: City) -> Floats:
    if city.synthetic or not city.geography:
        return np.empty((0, 3))
    import shapely

    shapes = city.geography.shapes
    radii = shapely.maximum_inscribed_circle(shapes, np.sqrt(shapely.area(shapes)) / 10 + 1e-12)
    return np.column_stack([shapely.get_coordinates(radii)[::2], shapely.length(radii)])


def _overlapping(ours: Floats, theirs: Floats) -> int:
    """Regions that only adjoin never count, since each circle lies within its own."""
    import shapely

    def boxes(circles: Floats) -> Array:
        x, y, radius = circles.T
        return np.asarray(shapely.box(x - radius, y - radius, x + radius, y + radius))

    if not (len(ours) and len(theirs)) or (_gap(ours, theirs) > 0).any():
        return 0
    i, j = shapely.STRtree(boxes(theirs)).query(boxes(ours))
    gaps = np.linalg.norm(ours[i, :2] - theirs[j, :2], axis=1)
    return len(np.unique(i[gaps < _DEPTH * (ours[i, 2] + theirs[j, 2])]))


def _gap(ours: Floats, theirs: Floats) -> Floats:
    """[2], between the two cities' bounds, along each axis."""
    lows, highs = (
        [pick(x[:, :2] + side * x[:, 2:], axis=0) for x in (ours, theirs)]
        for pick, side in ((np.min, -1), (np.max, 1))
    )
    return np.asarray(np.max(lows, axis=0) - np.min(highs, axis=0))


def _row_keys(counts: csr_array) -> Floats:
    """A number for each distinctive row, whatever the order of its columns."""
    distinctive = (np.diff(counts.indptr) >= _CELLS) & (counts.sum(axis=1) >= _RECORDS)
    return np.asarray((np.pi * counts).log1p().sum(axis=1)[distinctive].round(8))


def _hashes(keys: Iterable[str]) -> Array:
    digests = b"".join(hashlib.sha256(key.encode()).digest()[:8] for key in keys)
    return np.unique(np.frombuffer(digests, "<i8"))
