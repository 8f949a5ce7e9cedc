"""The regions file: ids, names and polygons."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely

from eupas.model.arrays import Array
from eupas.model.errors import EupasError
from eupas.model.limits import MAX_NAME_CHARACTERS

from ... import packed
from ..limits import check_regions
from ..parsing.text import is_margin, natural_order, whole
from ..report import listed
from ..spatial.areas import Areas, read_areas
from ..spatial.grid import Grid, cut_into_squares
from ..spatial.hexagons import hexagons
from ..spatial.regions import Regions
from ..spec import RegionsSpec
from ..tally import Tally

_FOOTNOTE = re.compile(r"(?i)[*†‡©]|(source|note|nota|fuente|fonte|quelle)[sn]?( \d+)? ?(:|$)")


def read_regions(spec: RegionsSpec, part_of: Grid | None = None) -> Regions:
    areas = read_areas(spec, tally := Tally())
    return replace(_from_areas(areas, spec, part_of), file=listed(tally.files, 3))


def _from_areas(areas: Areas, spec: RegionsSpec, part_of: Grid | None) -> Regions:
    if spec.h3 is None and not spec.grid:
        return _merge_rows(areas)
    if areas.wkb is None:
        key = "grid" if spec.grid else "h3"
        raise EupasError(f"`{key}` needs a boundary, and the file has no polygons.")
    boundary, grid = shapely.from_wkb(areas.wkb[areas.wkb.astype(bool)]), None
    if spec.grid:
        grid = cut_into_squares(boundary, spec.grid, part_of.zone if part_of else None)
        ids, shapes = grid.ids(), grid.shapes()
    else:
        ids, shapes = hexagons(boundary, spec.h3 or 0)
    return Regions(ids, wkb=packed.pack(shapes), notes=areas.notes, are_cells=True, grid=grid)


def _merge_rows(areas: Areas) -> Regions:
    """One region for each id, from all the rows that carry it."""
    written = set(areas.ids)
    check_regions(len(written), "Use larger regions, or keep some with `where`.")
    wkb = areas.wkb
    usable = _list_entries(areas.ids) if wkb is None else wkb.astype(bool)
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
    _check_ids(ids)
    notes = list(areas.notes)
    if left_out:
        named = listed(sorted(left_out, key=natural_order))
        notes.append(f"Left out as totals, footnotes or rows with no id or polygon: {named}.")
    names = areas.names
    return Regions(
        ids=ids,
        names=names
        and tuple(min(filter(None, (names[r] for r in rows[i])), default=i) for i in ids),
        wkb=None if wkb is None else np.array([_union(wkb[rows[i]]) for i in ids], dtype=object),
        merged=[i for i in ids if len(rows[i]) > 1],
        repaired=[] if wkb is None else [i for i in ids if areas.repaired[rows[i]].any()],
        notes=notes,
    )


def _check_ids(ids: Sequence[str]) -> None:
    """Each must fit in an address, where a browser takes . and .. for steps between folders."""
    for region_id in ids:
        if region_id in (".", "..") or len(region_id) > MAX_NAME_CHARACTERS:
            raise EupasError(
                f"{region_id[:40]!r} cannot be a region's id, which has at most "
                f"{MAX_NAME_CHARACTERS:,} characters and is neither . nor .. alone. Choose another "
                "`id` column, or leave that row out with `where`."
            )


def _list_entries(ids: Sequence[str]) -> list[bool]:
    """Which rows of a plain list are regions. Among codes, a sentence is a footnote too."""
    codes = sum(bool(re.fullmatch(r"\S*\d\S*", i)) for i in ids) > 0.7 * len(ids)
    return [not (is_margin(i) or _FOOTNOTE.match(i) or (codes and i.count(" ") > 1)) for i in ids]


def _union(parts: Array) -> bytes:
    if len(parts) > 1:
        parts = packed.pack(np.array([shapely.union_all(shapely.from_wkb(np.sort(parts)))]))
    return bytes(parts[0])
