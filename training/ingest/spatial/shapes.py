"""Shapes and points, from the cells that hold them."""

from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely
from shapely.affinity import translate

from eupas.model.arrays import Array, Floats

from ..parsing.numbers import parse_numbers
from ..parsing.text import is_text

NO_SHAPE = np.array(None)

_COORDINATE = r"[+-]?\d+(?:[.,]\d+)?"
# Portals often put a street address on the lines above the pair.
_PAIR = (
    rf"(?:^\s*[(\[]?|\n\s*\()\s*(?P<first>{_COORDINATE})°?\s*[,; ]"
    rf"\s*(?P<second>{_COORDINATE})°?\s*[)\]]?\s*$"
)


def are_degrees(lon: Floats, lat: Floats) -> Array:
    return (np.abs(lon) <= 180) & (np.abs(lat) <= 90)


def parse_shapes(column: pa.Array, open_rings: Literal["fix", "ignore"] = "fix") -> Array:
    """WKB, or text that is WKT, hexadecimal WKB or GeoJSON. None where a cell is none of them."""
    shapes = np.full(len(column), None)
    if pa.types.is_binary(column.type) or pa.types.is_large_binary(column.type):
        return np.asarray(shapely.from_wkb(np.asarray(column), on_invalid=open_rings))
    if not is_text(column):
        return shapes
    text = pc.replace_substring_regex(column.fill_null(""), r"^\s*(SRID=\d+;)?", "")
    text = pc.replace_substring(text, "'", '"')  # Python prints GeoJSON with single quotes.
    for start, parse in (
        (r"(?i)^(multi|point|line|polygon|geometry)", shapely.from_wkt),
        (r"^0[01][0-9A-Fa-f]{40}", shapely.from_wkb),
        (r"^\{", shapely.from_geojson),
    ):
        chosen = np.asarray(pc.match_substring_regex(text, start))
        mode = "ignore" if parse is shapely.from_geojson else open_rings
        shapes[chosen] = parse(np.asarray(text.filter(chosen)), on_invalid=mode)
    return shapes


def parse_pairs(column: pa.Array) -> tuple[Floats, Floats]:
    """The two numbers of cells like "(41.88, -87.63)", or NaN."""
    if not is_text(column):
        return np.full(len(column), np.nan), np.full(len(column), np.nan)
    first, second = pc.extract_regex(column, _PAIR).flatten()
    return parse_numbers(first, None), parse_numbers(second, None)


def are_polygons(shapes: Array) -> Array:
    return np.asarray((shapely.get_dimensions(shapes) == 2) & ~shapely.is_empty(shapes))


def cut_at_antimeridian(shapes: Array) -> Array:
    """A polygon that crosses longitude 180 would otherwise run the long way round the world."""
    west, _, east, _ = shapely.bounds(shapes).T
    shapes = shapes.copy()
    for i in np.flatnonzero(east - west > 180):
        whole = shapely.transform(shapes[i], lambda x, y: (x % 360, y), interleaved=False)
        whole = shapely.make_valid(whole, method="structure")
        halves = shapely.intersection(whole, shapely.box([0, 180], -90, [180, 360], 90))
        halves[1] = translate(halves[1], -360)
        parts = shapely.get_parts(halves)
        shapes[i] = shapely.multipolygons(parts[are_polygons(parts)])
    return shapes


def inner_points(shapes: Array) -> tuple[Floats, Floats]:
    """A point stands for itself, and any other shape for a point on it. NaN for no shape."""
    points = np.where(shapely.is_empty(shapes), NO_SHAPE, shapes)
    others = shapely.get_type_id(points) > shapely.GeometryType.POINT
    points[others] = shapely.point_on_surface(points[others])
    return shapely.get_x(points), shapely.get_y(points)
