"""The rows of a file of areas, as written, with their shapes in longitude and latitude."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import shapely

from eupas.model.arrays import Array
from eupas.model.errors import EupasError
from eupas.model.threads import taking_turns

from ... import packed
from ..limits import check_regions
from ..parsing.cells import Cells
from ..parsing.filters import Filter
from ..parsing.text import texts
from ..readers.sheet import Sheet
from ..spec import RegionsSpec
from ..tally import Tally
from .crs import to_degrees
from .shapes import (
    NO_SHAPE,
    are_degrees,
    are_polygons,
    cut_at_antimeridian,
    parse_shapes,
)

_ROWS_PER_REGION = 4
"""A region may come in parts. This many rows for each region allowed is refused unread."""


@dataclass(frozen=True, eq=False)
class Areas:
    ids: tuple[str, ...]
    names: tuple[str, ...] | None
    wkb: Array | None
    """Valid polygons and multipolygons, with None for a row that has neither."""
    repaired: Array
    notes: tuple[str, ...]


def read_areas(spec: RegionsSpec, tally: Tally) -> Areas:
    id_column = spec.id or spec.name
    columns = [c for c in (id_column, spec.name, spec.geometry, *spec.where) if c]
    where = Filter(spec.where)
    ids, names, shapes, repaired = [], [], [], []
    for part in spec.source.open(spec):
        for sheet in part.select(columns, prefer_shapes=True).sheets:
            cells = Cells(sheet, spec.decimal, tally)
            geometry = spec.geometry or polygon_column(sheet)
            tally.files.append(sheet.name)
            tally.notes += sheet.notes
            read = [*columns, geometry] if geometry else columns or sheet.columns[:1]
            for rows in _in_parts(cells.batches(read)):
                rows = rows.filter(where.mask(rows, cells))
                ids += texts(rows[id_column]) if id_column else [""] * len(rows)
                check_regions(len(ids) / _ROWS_PER_REGION, "Is this the regions file?")
                names += texts(rows[spec.name]) if spec.name else []
                if geometry:
                    valid, broken = _repair(_in_degrees(rows, geometry, cells, spec.crs))
                    unclosed = shapely.is_missing(parse_shapes(rows[geometry], "ignore"))
                    shapes += list(packed.pack(np.where(are_polygons(valid), valid, NO_SHAPE)))
                    repaired += list(broken | unclosed)
            for what, faulty in tally.unreadable.items():
                raise EupasError(f"{sheet.name} has rows with {what}, such as {faulty.examples()}.")
    if not ids:
        raise EupasError(" ".join([f"{tally.files[0]} has no rows to keep.", *where.unmet()]))
    if 0 < len(shapes) < len(ids):
        raise EupasError("Some of the files have polygons and some have none.")
    found, notes = np.array(shapes, dtype=object), [*tally.notes, *where.unmet()]
    drawn = any(shapes)
    if shapes and not drawn:
        notes.append(f"The shapes in {tally.files[0]} are not polygons, so only ids are used.")
    return Areas(
        tuple(ids), tuple(names) or None, found if drawn else None, np.array(repaired), tuple(notes)
    )


def _in_parts(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Few enough polygons to unpack, which takes several times their size."""
    for rows in batches:
        step = max(1, len(rows) * packed.CHUNK_BYTES // max(rows.nbytes, 1))
        yield from (rows[start : start + step] for start in range(0, len(rows), step))


def polygon_column(sheet: Sheet) -> str | None:
    """The layer's geometry, or else the first column that starts with polygons."""
    if sheet.shapes:
        return next(iter(sheet.shapes))
    for batch in sheet.read(range(len(sheet.columns))):
        for name, column in zip(sheet.columns, batch.columns, strict=True):
            if are_polygons(parse_shapes(column[:10])).any():
                return name
        break
    return None


def _repair(shapes: Array) -> tuple[Array, Array]:
    """Valid polygons and multipolygons, or None, and which of them had to be repaired."""
    shapes = cut_at_antimeridian(np.where(are_polygons(shapes), shapely.force_2d(shapes), NO_SHAPE))
    with taking_turns():
        broken = ~shapely.is_valid(shapes) & ~shapely.is_missing(shapes)
    shapes[broken] = shapely.make_valid(shapes[broken], method="structure", keep_collapsed=False)
    for i in np.flatnonzero(shapely.get_type_id(shapes) == shapely.GeometryType.GEOMETRYCOLLECTION):
        parts = shapely.get_parts(shapes[i])
        shapes[i] = shapely.union_all(parts[are_polygons(parts)])
    return shapes, broken


def _in_degrees(rows: pa.RecordBatch, column: str, cells: Cells, crs: str | None) -> Array:
    sheet = cells.sheet
    shapes = parse_shapes(rows[column])
    cells.note_unreadable(rows, column, shapely.is_missing(shapes), "shape")
    if convert := to_degrees(crs or sheet.crs(column), sheet.name):
        shapes = shapely.transform(shapes, convert, interleaved=False)
    x, y = shapely.get_coordinates(shapes).T
    if not are_degrees(x, y).all():
        if are_degrees(y, x).all():
            raise EupasError(f"Latitude and longitude are swapped in {sheet.name}, {column!r}.")
        raise EupasError(
            f"The coordinates in {sheet.name} are not longitude and latitude, and its CRS is "
            'missing or wrong. Add `crs`, as in `crs = "EPSG:3435"`.'
        )
    # No city lies so near a pole, but those of the Americas do when they are swapped.
    if len(y) and not (crs or convert) and (y.max() < -60 or y.min() > 79) and abs(x).max() < 72:
        raise EupasError(
            f"Latitude and longitude are swapped in {sheet.name}, {column!r}: it lies at latitude "
            f'{y[0]:.0f}. Mend the file, or add `crs = "EPSG:4326"` if it really is there.'
        )
    return np.asarray(shapes)
