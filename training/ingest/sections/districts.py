"""Reference districts: a label for each region, from a table or from the districts' own shapes."""

from functools import partial

import numpy as np

from eupas.model.arrays import Array
from eupas.model.errors import EupasError

from ... import packed
from ..report import listed
from ..scan.query import Query
from ..spatial.areas import read_areas
from ..spatial.polygons import PolygonIndex
from ..spatial.shapes import inner_points
from ..spec import DistrictsSpec, InputSpec, RegionsSpec
from ..sums.labels import BLANK, LabelCounts
from ..tally import MISSING, OUTSIDE, Tally
from .plan import Plan
from .zones import Layout, Sharing, first_polygons

Labels = tuple[str | None, ...]


def plan_districts(spec: DistrictsSpec, layout: Layout) -> Plan[Labels]:
    if layout.regions.wkb is not None and len(first_polygons(spec, [spec.label])):
        return Plan(None, partial(_by_polygon, spec, layout.regions.wkb))
    sharing = layout.sharing(spec, [spec.place])
    counts = LabelCounts(len(sharing.areas[0]), spec.label)
    query = sharing.query(Query(spec, [spec.place], [counts], spec.count))

    def finish(tally: Tally) -> Labels:
        tally.notes += sharing.notes(query, averaged=True)
        return _by_commonest(spec, sharing, counts, tally)

    return Plan(query, finish)


def _by_commonest(spec: DistrictsSpec, sharing: Sharing, sums: LabelCounts, tally: Tally) -> Labels:
    labels, counts = sums.total()
    counts.data[np.array(labels)[counts.indices] == BLANK] = 0
    counts = sharing.labels(counts)
    counts.eliminate_zeros()
    counts.sort_indices()
    if not counts.nnz:
        raise EupasError(f"Column {spec.label!r} is blank in every row that was placed.")
    choices = np.diff(counts.indptr)
    if mixed := [sharing.regions.ids[row] for row in np.flatnonzero(choices > 1)]:
        rule = "the one with most of its area" if spec.zones else "the commonest"
        tally.notes.append(f"In several districts, and given {rule}: {listed(mixed)}.")
    commonest = counts.argmax(axis=1)
    return tuple(labels[commonest[row]] if choices[row] else None for row in range(len(choices)))


def _by_polygon(spec: DistrictsSpec, regions: Array, tally: Tally) -> Labels:
    """Each region takes the district that holds its middle."""
    drawn = RegionsSpec.model_construct(
        **{key: getattr(spec, key) for key in InputSpec.model_fields},
        id=spec.label,
        geometry=spec.place.geometry,
        crs=spec.place.crs,
    )
    areas = read_areas(drawn, tally)
    wkb = np.asarray(areas.wkb)
    usable = np.array(sorted(np.flatnonzero(wkb), key=areas.ids.__getitem__))
    middles = np.hstack([inner_points(shapes) for _, shapes in packed.unpacked(regions)])
    found = PolygonIndex(wkb[usable]).locate(*middles)
    if (found < 0).all():
        raise EupasError(f"No polygon of {tally.files[0]} holds a region. Check its `crs`.")
    status = np.where(wkb.astype(bool), OUTSIDE, MISSING)
    status[usable[found[found >= 0]]] = 0
    tally.count(status)
    return tuple(areas.ids[usable[i]] or None if i >= 0 else None for i in found)
