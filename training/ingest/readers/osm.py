"""An OpenStreetMap extract as a table of places, through GDAL."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from ..spec import ReadOptions
from . import gdal
from .file import File, Scratch
from .layers import as_stored, for_gdal, stream
from .overpass import in_order, is_unordered
from .sheet import GEOMETRY, Batch, Sheet, SheetMaker, Wanted

CATEGORY, _ID = "category", "osm_id"
_PLACES = ("amenity", "shop", "tourism", "leisure", "office", "craft", "healthcare", "historic")
"""The keys that make an object a place. The first that it has gives its category."""
_KINDS = (
    *_PLACES,
    *("public_transport", "railway", "aeroway", "highway", "emergency", "man_made", "military"),
    *("power", "landuse", "natural", "waterway", "barrier", "place", "boundary", "building"),
)
"""The keys that say what an object is. Others, such as name and cuisine, describe it."""
_LAYERS = {
    "points": "node/",
    "lines": "way/",
    "multipolygons": "relation/",
    "multilinestrings": "relation/",
    "other_relations": "relation/",
}
"""GDAL puts each object in just one of these. Closed ways are among the multipolygons."""


def open_osm(file: File, options: ReadOptions) -> list[SheetMaker]:
    unordered = file.suffix == ".osm" and is_unordered(file)
    path = in_order(file.to_parse()) if unordered else for_gdal(file)
    return [partial(_sheet, file, path)]


def _sheet(file: File, path: str | bytes, wanted: Wanted) -> Sheet:
    """Any tag is a column. The rows are the places, or the kinds of object that are asked for."""
    named = {name.lower() for name in wanted.names if re.fullmatch(r"[\w:-]+", name, re.ASCII)}
    asked = named.intersection(_KINDS)
    if CATEGORY in named or not asked:
        asked.update(_PLACES)
    kinds = [key for key in _KINDS if key in asked]
    columns = (CATEGORY, GEOMETRY, *sorted(named - {CATEGORY, GEOMETRY}))
    tags = sorted({*kinds, *named} - {CATEGORY, GEOMETRY, _ID})

    def read(positions: Sequence[int]) -> Iterator[Batch]:
        scratch = Scratch()
        (settings := scratch.path / "osmconf.ini").write_text(_settings(tags))
        for done, layer in enumerate(_LAYERS):
            for batch in stream(
                path,
                layer=layer,
                where=" OR ".join(f'"{key}" IS NOT NULL' for key in kinds),
                CONFIG_FILE=str(settings),
                # The quicker index needs ids in order, which editors and Overpass do not keep.
                USE_CUSTOM_INDEXING="YES" if file.suffix == ".pbf" else "NO",
            ):
                values = [_column(batch, columns[i], kinds, layer) for i in positions]
                checked = [as_stored(v, file.name, "tags") for v in values]
                yield Batch(checked, (done + 1) / len(_LAYERS))

    return Sheet(file.name, columns, read, {GEOMETRY: None}, separator=",")


def _settings(tags: Sequence[str]) -> str:
    areas = ",".join(key for key in _KINDS if key not in ("highway", "railway", "barrier"))
    layer = f"osm_id=yes\nother_tags=no\nattributes={','.join(tags)}\n"
    general = f"attribute_name_laundering=no\nclosed_ways_are_polygons={areas}\n"
    return general + "".join(f"[{name}]\n{layer}" for name in _LAYERS)


def _column(batch: pa.RecordBatch, name: str, kinds: Sequence[str], layer: str) -> pa.Array:
    def first(prefixes: dict[str, str]) -> pa.Array:
        present = [key for key in prefixes if key in batch.column_names]
        return pc.coalesce(
            *(pc.binary_join_element_wise(prefixes[k], batch[k], "") for k in present)
        )

    if name == CATEGORY:
        return first({key: f"{key}=" for key in kinds})
    if name == _ID:
        return first({_ID: _LAYERS[layer], "osm_way_id": "way/"})
    return _mended(batch["wkb_geometry"]) if name == GEOMETRY else batch[name]


def _mended(column: pa.Array) -> pa.Array:
    """The edge of an extract may leave too few corners of a way for a line or a ring."""
    cells = np.asarray(column)
    broken = shapely.is_missing(shapely.from_wkb(cells, on_invalid="fix")) & column.is_valid()
    for i in np.flatnonzero(broken):
        cells[i] = shapely.Point(gdal.middle(cells[i])).wkb
    return pa.array(cells, pa.binary())
