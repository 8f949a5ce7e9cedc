"""Shapes and points, from the cells that hold them."""

from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely
from shapely.affinity import translate

from eupas.model.arrays import Array, Floats

from ..parsing.held_shapes import HeldShapes
from ..parsing.numbers import parse_numbers
from ..parsing.text import is_text
from ..readers.gdal import linear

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
    if isinstance(column.type, HeldShapes):
        return column.type.shapes_of(column)
    shapes = np.full(len(column), None)
    if pa.types.is_binary(column.type) or pa.types.is_large_binary(column.type):
        return _from_wkb(np.asarray(column), open_rings)
    if not is_text(column):
        return shapes
    text = pc.replace_substring_regex(column.fill_null(""), r"^\s*(SRID=\d+;)?", "")
    text = pc.replace_substring(text, "'", '"')  # Python prints GeoJSON with single quotes.
    for start, parse in (
        (r"(?i)^(multi|point|line|polygon|geometry|circular|compound|curve)", _from_wkt),
        (r"^0[01]([0-9A-Fa-f]{2}){20,}$", _from_hex),
        (r"^\{", shapely.from_geojson),
    ):
        chosen = np.asarray(pc.match_substring_regex(text, start))
        mode = "ignore" if parse is shapely.from_geojson else open_rings
        shapes[chosen] = parse(np.asarray(text.filter(chosen)), on_invalid=mode)
    return shapes


def _from_wkb(cells: Array, on_invalid: str) -> Array:
    # A shape's type follows its byte order. Those from 7, a collection, may hold arcs.
    types = pc.dictionary_encode(pc.binary_slice(pa.array(cells, pa.large_binary()), 0, 5))
    curved = [
        i
        for i, start in enumerate(types.dictionary.to_pylist())
        if (int.from_bytes(start[1:], "little" if start[:1] == b"\1" else "big") & 0xFFFF) % 1000
        > 6
    ]
    for i in np.flatnonzero(np.isin(types.indices.fill_null(-1), curved)):
        cells[i] = linear(cells[i])
    return np.asarray(shapely.from_wkb(cells, on_invalid=on_invalid))


def _from_hex(cells: Array, on_invalid: str) -> Array:
    return _from_wkb(np.array(list(map(bytes.fromhex, cells)), dtype=object), on_invalid)


def _from_wkt(cells: Array, on_invalid: str) -> Array:
    text = pa.array(cells, pa.large_string())
    curved = np.array(pc.match_substring_regex(text, "(?i)circular|curve|surface"))
    shapes = shapely.from_wkt(np.where(curved, NO_SHAPE, cells), on_invalid=on_invalid)
    shapes[curved] = shapely.from_wkb(
        [linear(cell) for cell in cells[curved]], on_invalid=on_invalid
    )
    return np.asarray(shapes)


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
