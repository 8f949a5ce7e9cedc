"""How zones lie over the regions, and how their figures are shared among them by area."""

from collections.abc import Iterator

import numpy as np
import shapely
from scipy.sparse import csr_array, diags_array

from eupas.model.arrays import Array, Floats, Ints
from eupas.model.errors import EupasError

from ... import packed
from ..limits import check_shared
from .coverage import coverage
from .grid import Grid
from .regions import Regions

_ROUNDING = 1e-6
_SLIVER = 0.02
"""Two drawings of one border overlap by less than this share of the polygons beside it."""
_MAY_LACK = 0.05
"""Share of a region that may lie in zones with no figure before its total is unknown."""


class Overlap:
    def __init__(self, zones: Regions, regions: Regions) -> None:
        if zones.wkb is None or regions.wkb is None:
            lacking = "zones" if zones.wkb is None else "regions"
            raise EupasError(f"`zones` are shared out by area, and the {lacking} have no polygons.")
        self.zones = zones
        self._areas, zone_areas, region_areas = _pieces(zones.wkb, regions)
        if not self._areas.nnz:
            raise EupasError("No zone overlaps a region. Check the `path` and `crs` of `zones`.")
        inside = self._areas.sum(axis=1)
        # Regions that overlap each other must not be given more than the zone holds.
        whole = np.where(inside > (1 - 100 * _ROUNDING) * zone_areas, inside, zone_areas)
        self.shares = csr_array(diags_array(1 / whole) @ self._areas)
        """[Z, N], the share of each zone that is in each region."""
        self._zoned = self._areas.sum(axis=0)
        grazed = (self._zoned < _SLIVER * region_areas) & (self.shares.sum(axis=0) < _SLIVER)
        self._in_zones = (self._zoned > 0) & (regions.are_cells | ~grazed)

    def totals(self, figures: Floats) -> Floats:
        """From [Z] to [N], keeping the sum. A total that lacks a part is unknown."""
        known = ~np.isnan(figures)
        totals = np.where(known, figures, 0) @ self.shares
        return np.where(self._covered(known, 1 - _MAY_LACK), totals, np.nan)

    def means(self, figures: Floats) -> Floats:
        """From [Z] to [N], weighted by area. Known where most of a region has a figure."""
        known = ~np.isnan(figures)
        weights = self._areas.T.multiply(known).tocsr()
        weights.eliminate_zeros()
        # Dividing first gives a region within one zone exactly that zone's figure.
        weights.data /= np.repeat(weights.sum(axis=1), np.diff(weights.indptr))
        means = np.where(self._covered(known, 0.5), weights @ np.nan_to_num(figures), np.nan)
        # Rounding must not take a mean of percentages past 100.
        return np.asarray(means.clip(np.fmin.reduce(figures), np.fmax.reduce(figures)))

    def counts(self, counts: csr_array) -> csr_array:
        """From [Z, C] to [N, C]."""
        check_shared(self._spread() @ (counts != 0).sum(axis=1))
        return csr_array(self.shares.T @ counts)

    def pairs(self, counts: csr_array, origins: bool, destinations: bool) -> csr_array:
        """Trips with zones at one end or both, to [N, N]."""
        ends = zip((origins, destinations), counts.shape, strict=True)
        rows, columns = (self._spread() if zoned else np.ones(size) for zoned, size in ends)
        check_shared(rows @ (counts != 0) @ columns)
        counts = self.shares.T @ counts if origins else counts
        return csr_array(counts @ self.shares if destinations else counts)

    def label_areas(self, counts: csr_array) -> csr_array:
        """From the rows [Z, L] of each label to its area [N, L]. A zone's labels divide it."""
        rows = counts.sum(axis=1)
        weights = diags_array(1 / np.where(rows > 0, rows, 1)) @ counts
        covered = diags_array(self._covered(rows > 0, 0.5).astype(float))
        return csr_array(covered @ self._areas.T @ weights)

    def _covered(self, zones: Array, share: float) -> Array:
        """Whether these make up that share of what zones cover of each region."""
        return np.asarray(self._in_zones & (zones @ self._areas >= share * self._zoned))

    def _spread(self) -> Floats:
        """Each zone's regions, where a region that k zones share counts as 1/k."""
        touches = (self.shares > 0).astype(float)
        return np.asarray(touches @ (1 / np.maximum(touches.sum(axis=0), 1)))


def _pieces(zone_wkb: Array, regions: Regions) -> tuple[csr_array, Floats, Floats]:
    """The area [Z, N] that each pair has in common, and the areas of each alone."""
    wkb, zone_areas, region_areas = (
        np.asarray(regions.wkb),
        np.empty(len(zone_wkb)),
        np.ones(len(regions)),
    )
    if regions.grid and (window := regions.grid.window()):
        found = _on_grid(zone_wkb, regions.grid, window, zone_areas)
    else:
        found = _on_polygons(zone_wkb, wkb, zone_areas, region_areas)
    areas, zone, region = map(np.concatenate, zip(*found, strict=True))
    # Where borders coincide, rounding leaves specks. But a cell may hold only a speck of the city.
    real = areas > _ROUNDING * np.minimum(zone_areas[zone], np.bincount(region, areas)[region])
    pieces = csr_array((areas[real], (zone[real], region[real])), shape=(len(zone_wkb), len(wkb)))
    return pieces, zone_areas, region_areas


def _on_polygons(
    zone_wkb: Array, region_wkb: Array, zone_areas: Floats, region_areas: Floats
) -> Iterator[tuple[Floats, Ints, Ints]]:
    """Areas with their zones and regions. It fills in the last two arguments."""
    zones = shapely.from_wkb(zone_wkb)
    tree, zone_areas[:] = shapely.STRtree(zones), _area(zones)
    shapely.prepare(zones)
    for rows, regions in packed.unpacked(region_wkb):
        region_areas[rows] = _area(regions)
        at, zone = tree.query(regions)
        meet = shapely.intersects(zones[zone], regions[at])
        at, zone = at[meet], zone[meet]
        areas = region_areas[rows[at]]
        cut = ~shapely.contains_properly(zones[zone], regions[at])
        areas[cut] = _area(shapely.intersection(zones[zone[cut]], regions[at[cut]]))
        yield areas, zone, rows[at]


def _on_grid(
    zone_wkb: Array, grid: Grid, window: shapely.Polygon, zone_areas: Floats
) -> Iterator[tuple[Floats, Ints, Ints]]:
    """The same in units of a cell."""
    shapely.prepare(window)
    for rows, zones in packed.unpacked(zone_wkb):
        # What lies far from the grid may have no place in its projection.
        near, far = zones.copy(), ~shapely.contains(window, zones)
        # The buffer drops any lines and points.
        near[far] = shapely.buffer(shapely.intersection(zones[far], window), 0)
        flat = grid.in_cells(near)
        zone_areas[rows] = shapely.area(flat)
        zone_areas[rows[far]] *= _area(zones[far]) / np.maximum(_area(near[far]), 1e-30)
        zone_areas[rows[shapely.is_empty(near)]] = 1
        (zone, columns, lines), areas = coverage(flat)
        cells = grid.find(columns, lines)
        yield areas[cells >= 0], rows[zone[cells >= 0]], cells[cells >= 0]


def _area(shapes: Array) -> Floats:
    """Square degrees as at the equator. Projecting first would part borders that coincide."""
    latitudes = shapely.bounds(shapely.centroid(shapes))[:, 1]
    return np.asarray(np.nan_to_num(shapely.area(shapes) * np.cos(np.radians(latitudes))))
