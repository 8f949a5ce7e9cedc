"""How much of each unit square a polygon covers, from its edges alone.

By Green's theorem, an edge adds the area between it and the foot of its cell, and its width to
every cell below that one. This is many times quicker than cutting the polygon by each cell.
"""

import numpy as np
import shapely

from eupas.model.arrays import Array, Floats, Ints

_ROUNDING = 1e-12


def coverage(polygons: Array) -> tuple[Ints, Floats]:
    """[3, K] polygons, columns and rows, and the area [K] that each has in common."""
    parts, owners = shapely.get_parts(shapely.orient_polygons(polygons), return_index=True)
    rings, ring_parts = shapely.get_rings(parts, return_index=True)
    points, ring = shapely.get_coordinates(rings, return_index=True)
    edges = np.flatnonzero(ring[1:] == ring[:-1])
    starts, ends, owner = points[edges], points[edges + 1], owners[ring_parts[ring[edges]]]
    if not len(edges):
        return np.empty((3, 0), np.int64), np.empty(0)
    for axis in (0, 1):
        starts, ends, edges = _cut(starts, ends, axis)
        owner = owner[edges]
    middles, widths = (starts + ends) / 2, starts[:, 0] - ends[:, 0]
    cells = np.floor(middles).astype(np.int64)
    corner, heights = cells.min(axis=0), middles[:, 1] - cells[:, 1]
    shape = len(polygons), *(np.ptp(cells, axis=0) + 1)
    keys, at = np.unique(
        np.ravel_multi_index((owner, *(cells - corner).T), shape), return_inverse=True
    )
    # The widths in a polygon's column add up to zero, so one running sum serves every column.
    above = -np.cumsum(np.bincount(at, widths))
    same_column = keys[1:] // shape[2] == keys[:-1] // shape[2]
    above -= np.append(0, above[:-1][~same_column])[np.append(0, np.cumsum(~same_column))]
    gaps = np.where(same_column & (above[:-1] > 0.5), np.diff(keys) - 1, 0)
    below, steps = _runs(gaps)
    areas = np.append(np.bincount(at, widths * heights) + above, np.ones(len(below)))
    found = np.array(np.unravel_index(np.append(keys, keys[below] + steps + 1), shape))
    found[1:] += corner[:, None]
    return found[:, areas > _ROUNDING], areas[areas > _ROUNDING]


def _cut(starts: Floats, ends: Floats, axis: int) -> tuple[Floats, Floats, Ints]:
    """Edges in parts that cross no whole number on one axis, and the edge of each part."""
    first, last = np.floor(starts[:, axis]), np.floor(ends[:, axis])
    crossings = np.abs(last - first).astype(np.int64)
    edge, step = _runs(crossings)
    line = np.where((last > first)[edge], first[edge] + step + 1, first[edge] - step)
    along = ends[edge] - starts[edge]
    cuts = starts[edge] + along * ((line - starts[edge, axis]) / along[:, axis])[:, None]
    cuts[:, axis] = line
    starts, ends = np.insert(starts, edge + 1, cuts, axis=0), np.insert(ends, edge, cuts, axis=0)
    return starts, ends, np.repeat(np.arange(len(first)), crossings + 1)


def _runs(lengths: Ints) -> tuple[Ints, Ints]:
    """For each item of some runs, its run and its position in that."""
    run = np.repeat(np.arange(len(lengths)), lengths)
    return run, np.arange(len(run)) - (np.cumsum(lengths) - lengths)[run]
