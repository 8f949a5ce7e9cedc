"""The regions file: ids, names and polygons."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely

from eupas.model.arrays import Array
from eupas.model.errors import EupasError

from ..limits import check_regions
from ..parsing.text import is_margin, natural_order, whole
from ..report import listed
from ..spatial.areas import Areas, read_areas
from ..spatial.hexagons import hexagons
from ..spatial.regions import Regions
from ..spatial.shapes import are_polygons
from ..spec import RegionsSpec
from ..tally import Tally

_FOOTNOTE = re.compile(r"(?i)[*†‡©]|(source|note|nota|fuente|fonte|quelle)[sn]?( \d+)? ?(:|$)")


def read_regions(spec: RegionsSpec) -> Regions:
    areas = read_areas(spec, tally := Tally())
    return replace(_from_areas(areas, spec), file=listed(tally.files, 3))


def _from_areas(areas: Areas, spec: RegionsSpec) -> Regions:
    if spec.h3 is None:
        return _merge_rows(areas)
    if areas.shapes is None:
        raise EupasError("`h3` needs a boundary, and the file has no polygons.")
    ids, shapes = hexagons(areas.shapes, spec.h3)
    return Regions(ids, shapes=shapes, notes=areas.notes)


def _merge_rows(areas: Areas) -> Regions:
    """One region for each id, from all the rows that carry it."""
    written = set(areas.ids)
    check_regions(len(written), "Use larger regions, or keep some with `where`.")
    shapes = areas.shapes
    usable = _list_entries(areas.ids) if shapes is None else are_polygons(shapes)
    # Canada's tract 0001.00 keeps its zeros, as it stands beside 0002.01.
    decimals = any(re.fullmatch(r"\d+\.\d+", whole(i)) for i in written)
    rows, left_out = defaultdict(list), []
    for row, region_id in enumerate(areas.ids):
        if region_id and usable[row]:
            kept = decimals or whole(region_id) in written
            rows[region_id if kept else whole(region_id)].append(row)
        else:
            left_out.append(region_id or "(blank)")
    if not rows:
        raise EupasError("No row has both an id and a polygon with an area.")
    ids = tuple(sorted(rows, key=natural_order))
    notes = list(areas.notes)
    if left_out:
        named = listed(sorted(left_out, key=natural_order))
        notes.append(f"Left out as totals, footnotes or rows with no id or polygon: {named}.")
    names = areas.names
    return Regions(
        ids=ids,
        names=names
        and tuple(min(filter(None, (names[r] for r in rows[i])), default=i) for i in ids),
        shapes=None if shapes is None else np.array([_union(shapes[rows[i]]) for i in ids]),
        merged=[i for i in ids if len(rows[i]) > 1],
        repaired=[] if shapes is None else [i for i in ids if areas.repaired[rows[i]].any()],
        notes=notes,
    )


def _list_entries(ids: Sequence[str]) -> list[bool]:
    """Which rows of a plain list are regions. Among codes, a sentence is a footnote too."""
    codes = sum(bool(re.fullmatch(r"\S*\d\S*", i)) for i in ids) > 0.7 * len(ids)
    return [not (is_margin(i) or _FOOTNOTE.match(i) or (codes and i.count(" ") > 1)) for i in ids]


def _union(parts: Array) -> shapely.Geometry:
    return parts[0] if len(parts) == 1 else shapely.union_all(sorted(parts, key=shapely.to_wkb))
