"""Reference districts: a label for each region, from a table or from the districts' own shapes."""

from functools import partial

import numpy as np

from eupas.model.arrays import Array
from eupas.model.errors import EupasError

from ..report import listed
from ..scan.query import Query
from ..spatial.areas import read_areas
from ..spatial.locator import Locator
from ..spatial.regions import Regions
from ..spatial.shapes import are_polygons, inner_points, parse_shapes
from ..spec import DistrictsSpec, InputSpec, RegionsSpec
from ..sums.labels import BLANK, LabelCounts
from ..tally import MISSING, OUTSIDE, Tally
from .plan import Plan

Labels = tuple[str | None, ...]


def plan_districts(spec: DistrictsSpec, regions: Regions) -> Plan[Labels]:
    counts = LabelCounts(len(regions), spec.label)
    query = Query(spec, [spec.place], [counts], spec.count)
    if spec.place.geometry and regions.shapes is not None:
        sheet = next(spec.source.open(spec)).select(query.columns).sheets[0]
        first = next(sheet.read([sheet.position(spec.place.geometry)]), None)
        if first and are_polygons(parse_shapes(first.columns[0][:100])).any():
            return Plan(None, partial(_by_polygon, spec, regions.shapes))
    return Plan(query, partial(_by_commonest, spec, regions, counts))


def _by_commonest(spec: DistrictsSpec, regions: Regions, sums: LabelCounts, tally: Tally) -> Labels:
    labels, counts = sums.total()
    counts.data[np.array(labels)[counts.indices] == BLANK] = 0
    counts.eliminate_zeros()
    counts.sort_indices()
    if not counts.nnz:
        raise EupasError(f"Column {spec.label!r} is blank in every row that was placed.")
    choices = np.diff(counts.indptr)
    if mixed := [regions.ids[row] for row in np.flatnonzero(choices > 1)]:
        tally.notes.append(f"In several districts, and given the commonest: {listed(mixed)}.")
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
    shapes = np.asarray(areas.shapes)
    usable = np.flatnonzero(are_polygons(shapes))
    usable = np.array(sorted(usable, key=areas.ids.__getitem__))
    found = Locator(shapes[usable]).locate(*inner_points(regions))
    if (found < 0).all():
        raise EupasError(f"No polygon of {tally.files[0]} holds a region. Check its `crs`.")
    status = np.where(are_polygons(shapes), OUTSIDE, MISSING)
    status[usable[found[found >= 0]]] = 0
    tally.count(status)
    return tuple(areas.ids[usable[i]] or None if i >= 0 else None for i in found)
