"""A target: events counted in each region, or one value for each."""

import numpy as np

from eupas.model.arrays import Array, Floats
from eupas.model.errors import EupasError, not_found

from ..scan import Job, Query, scan
from ..spec import RegionsSpec, TargetSpec
from .counts import count_rows
from .regions import read_regions


def read_target(spec: TargetSpec, regions_spec: RegionsSpec, job: Job) -> Floats:
    covered = _covered(spec, regions_spec, job)
    query = Query(spec, [spec.place], spec.count, spec.value, target=True, covered=covered)
    values = _read_values(query, job) if spec.value else _count_events(query, job)
    if covered is not None:
        values[~covered] = np.nan
    if unknown := np.isnan(values).sum():
        job.tally.notes.append(f"Unknown in {unknown:,} of {len(values):,} regions.")
    if not spec.value and covered is None and (zeros := (values == 0).sum()):
        job.tally.notes.append(
            f"Zero in {zeros:,} of {len(values):,} regions. If the file leaves some of them out, "
            "say which it `covers`."
        )
    return values


def _count_events(query: Query, job: Job) -> Floats:
    totals, withheld = count_rows(query, job)
    return np.where(withheld, np.nan, totals)


def _read_values(query: Query, job: Job) -> Floats:
    least, most = np.full((2, len(job.regions)), np.nan)
    for placed in scan(query, job):
        np.fmin.at(least, placed.regions[0], np.asarray(placed.amounts))
        np.fmax.at(most, placed.regions[0], np.asarray(placed.amounts))
    for row in np.flatnonzero(least < most):
        raise EupasError(
            f"`value` takes one row per region, and region {job.regions.ids[row]!r} has both "
            f"{least[row]:g} and {most[row]:g} in column {query.value!r}. Choose one row with "
            "`where`, or add them up with `count`."
        )
    return np.asarray(least)


def _covered(spec: TargetSpec, regions_spec: RegionsSpec, job: Job) -> Array | None:
    regions = job.regions
    if spec.covers is None:
        return None
    if isinstance(spec.covers, dict):
        where = {**regions_spec.where, **spec.covers}
        part = read_regions(regions_spec.model_copy(update={"where": where}), job.folder)
        job.tally.notes += [note for note in part.notes if note not in regions.notes]
        return np.isin(regions.ids, part.ids)
    covered = np.zeros(len(regions), dtype=bool)
    for name in spec.covers:
        if (row := regions.index.find(name)) < 0:
            raise not_found("region in `covers`:", name, [*regions.ids, *(regions.names or ())])
        covered[row] = True
    return covered
