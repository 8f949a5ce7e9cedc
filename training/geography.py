"""Centres, areas and borders of a city's polygons."""

import numpy as np
import shapely
from pyproj import Proj

from eupas.model.arrays import Array
from eupas.model.data.city import Geography

BORDER_GAP_KM = 0.005
"""Polygons this close are neighbours: borders drawn twice rarely share their vertices."""


def measure(shapes: Array) -> Geography:
    """The geography of valid polygons in longitude and latitude."""
    points = shapely.get_coordinates(shapely.point_on_surface(shapes))
    # A median that averaged two longitudes could fall on the far side of the Earth.
    lon, lat = np.quantile(points, 0.5, axis=0, method="nearest")
    to_km = Proj(proj="laea", lon_0=lon, lat_0=lat, ellps="WGS84", units="km")
    flat = shapely.transform(shapes, to_km, interleaved=False)
    pairs = shapely.STRtree(flat).query(flat, "dwithin", distance=BORDER_GAP_KM)
    pairs = pairs[:, pairs[0] != pairs[1]]
    return Geography(
        wkb=tuple(shapely.to_wkb(shapes, output_dimension=2, byte_order=1)),
        centres=shapely.get_coordinates(shapely.centroid(flat)),
        areas=shapely.area(flat),
        borders=pairs[:, np.lexsort(pairs[::-1])].astype(np.int64),
    )
