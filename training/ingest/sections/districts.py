"""Reference districts: a label for each region, from a table or from the districts' own shapes."""

import numpy as np

from eupas.model.arrays import Array
from eupas.model.errors import EupasError

from ..limits import MAX_CATEGORIES
from ..readers.sources import data_paths, open_path
from ..report import listed
from ..scan import Job, Query
from ..spatial.areas import read_areas
from ..spatial.locator import Locator
from ..spatial.shapes import are_polygons, inner_points, parse_shapes
from ..spec import DistrictsSpec, RegionsSpec, Source
from ..tally import MISSING, OUTSIDE
from .counts import BLANK, count_labels

Labels = tuple[str | None, ...]


def read_districts(spec: DistrictsSpec, job: Job) -> Labels:
    query = Query(spec, [spec.place], spec.count, label=spec.label)
    if spec.place.geometry and job.regions.shapes is not None:
        sheet = open_path(data_paths(job.folder, spec)[0], spec, query.columns).sheets[0]
        first = next(sheet.read([sheet.position(spec.place.geometry)]), None)
        if first and are_polygons(parse_shapes(first.columns[0][:100])).any():
            return _by_polygon(spec, job.regions.shapes, job)
    return _by_vote(query, job)


def _by_vote(query: Query, job: Job) -> Labels:
    labels, counts = count_labels(query, job, MAX_CATEGORIES)
    counts.data[np.array(labels)[counts.indices] == BLANK] = 0
    counts.eliminate_zeros()
    counts.sort_indices()
    if not counts.nnz:
        raise EupasError(f"Column {query.label!r} is blank in every row that was placed.")
    choices = np.diff(counts.indptr)
    if mixed := [job.regions.ids[row] for row in np.flatnonzero(choices > 1)]:
        job.tally.notes.append(f"In several districts, and given the commonest: {listed(mixed)}.")
    winners = counts.argmax(axis=1)
    return tuple(labels[winners[row]] if choices[row] else None for row in range(len(choices)))


def _by_polygon(spec: DistrictsSpec, regions: Array, job: Job) -> Labels:
    """Each region takes the district that holds its middle."""
    drawn = RegionsSpec.model_construct(
        **{key: getattr(spec, key) for key in Source.model_fields},
        id=spec.label,
        geometry=spec.place.geometry,
        crs=spec.place.crs,
    )
    areas = read_areas(drawn, job.folder, job.tally)
    shapes = np.asarray(areas.shapes)
    usable = np.flatnonzero(are_polygons(shapes))
    usable = np.array(sorted(usable, key=areas.ids.__getitem__))
    found = Locator(shapes[usable]).locate(*inner_points(regions))
    if (found < 0).all():
        raise EupasError(f"No polygon of {job.tally.files[0]} holds a region. Check its `crs`.")
    regions_of_rows = np.where(are_polygons(shapes), OUTSIDE, MISSING)
    regions_of_rows[usable[found[found >= 0]]] = 0
    job.tally.count(regions_of_rows)
    return tuple(areas.ids[usable[i]] or None if i >= 0 else None for i in found)
