"""Centres, areas and borders of a city's polygons."""

from collections.abc import Callable

import numpy as np
import shapely
from pyproj import Proj

from eupas.model.arrays import Array, Floats, Ints
from eupas.model.data.city import Geography
from eupas.model.threads import taking_turns

from . import packed

BORDER_GAP_KM = 0.005
"""Polygons this close are neighbours: borders drawn twice rarely share their vertices."""

_PATCH_BYTES = 2**24


def measure(shapes: Array) -> Geography:
    """The geography of valid polygons in longitude and latitude."""
    return measure_wkb(packed.pack(shapes))


def measure_wkb(wkb: Array, borders: Ints | None = None) -> Geography:
    """Give `borders` where they are known already."""
    inner = [shapely.point_on_surface(shapes) for _, shapes in packed.unpacked(wkb)]
    points = shapely.get_coordinates(np.concatenate(inner))
    # A median that averaged two longitudes could fall on the far side of the Earth.
    lon, lat = np.quantile(points, 0.5, axis=0, method="nearest")
    with taking_turns():
        to_km = Proj(proj="laea", lon_0=lon, lat_0=lat, ellps="WGS84", units="km")

    def flat(rows: Ints) -> Array:
        return np.asarray(shapely.transform(shapely.from_wkb(wkb[rows]), to_km, interleaved=False))

    centres, areas, bounds = np.empty((len(wkb), 2)), np.empty(len(wkb)), np.empty((len(wkb), 4))
    patches = _patches(points, packed.sizes(wkb))
    for rows in patches:
        shapes = flat(rows)
        centres[rows] = shapely.get_coordinates(shapely.centroid(shapes))
        areas[rows], bounds[rows] = shapely.area(shapes), shapely.bounds(shapes)
    pairs = _borders(patches, bounds, flat) if borders is None else borders
    return Geography(tuple(wkb), centres, areas, pairs[:, np.lexsort(pairs[::-1])].astype(np.int64))


def _patches(points: Floats, sizes: Ints) -> list[Ints]:
    """Sets of polygons that lie together, each small enough to unpack."""
    from_west = np.argsort(points[:, 0])
    strips = np.array_split(from_west, int(np.sqrt(sizes.sum() / _PATCH_BYTES)) + 1)
    order = np.concatenate([strip[np.argsort(points[strip, 1])] for strip in strips])
    return [order[rows] for rows in packed.chunks(sizes[order], _PATCH_BYTES)]


def _borders(patches: list[Ints], bounds: Floats, flat: Callable[[Ints], Array]) -> Ints:
    boxes = shapely.box(*(bounds + BORDER_GAP_KM * np.array([-1, -1, 1, 1])).T)
    tree, found = shapely.STRtree(boxes), []
    for rows in patches:
        at, others = tree.query(boxes[rows])
        pairs = np.array([rows[at], others])[:, rows[at] < others]
        needed, positions = np.unique(pairs, return_inverse=True)
        first, second = flat(needed)[positions.reshape(2, -1)]
        shapely.prepare(first)
        # Most neighbours touch, which is the quicker test.
        near = shapely.intersects(first, second)
        near[~near] = shapely.dwithin(first[~near], second[~near], BORDER_GAP_KM)
        found += [pairs[:, near], pairs[::-1, near]]
    return np.hstack(found)
