"""Regions as GeoJSON, and the region at a point."""

from weakref import WeakKeyDictionary

import numpy as np
import shapely
from cachetools import cached

from ..arrays import Array
from ..data.city import City, Geography
from ..errors import NotFoundError
from ..schemas.raw_json import dump_with_raw
from ..schemas.regions import (
    Feature,
    FeatureCollection,
    Label,
    LocateRequest,
    RegionDetail,
    RegionRequest,
    ShapesRequest,
)
from ..storage.checkpoint import Checkpoint
from ..threads import taking_turns
from .paging import page_of
from .regions import region_detail

_LARGE_VERTICES = 50
_TOLERANCE = 0.005
"""How far a large shape's outline may move, as a share of the square root of its area."""
_DECIMALS = 6
"""About 10 cm."""


def feature_collection(checkpoint: Checkpoint, request: ShapesRequest) -> FeatureCollection:
    return FeatureCollection.model_validate_json(geojson(checkpoint, request))


def geojson(checkpoint: Checkpoint, request: ShapesRequest) -> bytes:
    city = checkpoint.city
    rows, page = page_of(range(len(city)), request.offset, request.limit or len(city))
    geometries = ["null"] * len(rows)
    if city.geography and rows:
        shapes = city.geography.shapes[rows]
        shapes = shapes if request.exact else _simplified(shapes)
        geometries = shapely.to_geojson(shapely.orient_polygons(shapes))
    features = b",".join(
        dump_with_raw(_feature(city, row), "geometry", geometry.encode())
        for row, geometry in zip(rows, geometries, strict=True)
    )
    return dump_with_raw(
        FeatureCollection(**dict(page), features=[]), "features", b"[%b]" % features
    )


def locate(checkpoint: Checkpoint, request: LocateRequest) -> RegionDetail:
    """The region at a point. On a shared border, the first in the city's order."""
    city, lon, lat = checkpoint.city, request.lon, request.lat
    if not city.geography:
        raise NotFoundError("This city has no polygons, so no region lies at a point.")
    index = _index(city.geography)
    rows = index.query(shapely.Point(lon, lat), predicate="intersects")
    if not len(rows):
        with taking_turns():
            west, south, east, north = shapely.total_bounds(index.geometries)
        raise NotFoundError(
            f"No region lies at longitude {lon}, latitude {lat}. The city spans longitudes "
            f"{west:.4f} to {east:.4f} and latitudes {south:.4f} to {north:.4f}."
        )
    return region_detail(checkpoint, RegionRequest(region_id=city.ids[rows.min()]))


def _feature(city: City, row: int) -> Feature:
    label = Label(region_id=city.ids[row], name=city.names[row] if city.names else None)
    return Feature(id=label.region_id, properties=label, geometry=None)


def _simplified(shapes: Array) -> Array:
    shapes = shapes.copy()
    large = shapely.get_num_coordinates(shapes) > _LARGE_VERTICES
    tolerances = _TOLERANCE * np.sqrt(shapely.area(shapes[large]))
    shapes[large] = shapely.simplify(shapes[large], tolerances)
    rounded = shapely.transform(shapes, lambda points: points.round(_DECIMALS))
    with taking_turns():
        # Rounding can pinch a sliver into a self-touching ring.
        return np.where(shapely.is_valid(rounded), rounded, shapes)


@cached(WeakKeyDictionary(), key=lambda geography: geography)
def _index(geography: Geography) -> shapely.STRtree:
    return shapely.STRtree(geography.shapes)
