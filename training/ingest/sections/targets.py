"""A target: events counted in each region, or one value for each."""

import numpy as np

from eupas.model.arrays import Array, Floats
from eupas.model.errors import EupasError, not_found

from ..scan.query import Query
from ..spatial.regions import Regions
from ..spec import RegionsSpec, TargetSpec
from ..sums.counts import RegionCounts
from ..sums.values import ValueRange
from ..tally import Tally
from .plan import Plan
from .regions import read_regions


def plan_target(spec: TargetSpec, regions_spec: RegionsSpec, regions: Regions) -> Plan[Floats]:
    covered, notes = _covered(spec, regions_spec, regions)
    total = ValueRange(len(regions)) if spec.value else RegionCounts(len(regions))

    def finish(tally: Tally) -> Floats:
        tally.notes[:0] = notes
        if isinstance(total, ValueRange):
            values = _single_values(total, spec, regions)
        else:
            values = np.where(total.withheld(), np.nan, total.total())
        if covered is not None:
            values[~covered] = np.nan
        if unknown := np.isnan(values).sum():
            tally.notes.append(f"Unknown in {unknown:,} of {len(values):,} regions.")
        if not spec.value and covered is None and (zeros := (values == 0).sum()):
            tally.notes.append(
                f"Zero in {zeros:,} of {len(values):,} regions. If the file leaves some of them "
                "out, say which it `covers`."
            )
        return values

    query = Query(spec, [spec.place], [total], spec.count, spec.value, target=True, covered=covered)
    return Plan(query, finish)


def _single_values(values: ValueRange, spec: TargetSpec, regions: Regions) -> Floats:
    for row in np.flatnonzero(values.least < values.most):
        raise EupasError(
            f"`value` takes one row per region, and region {regions.ids[row]!r} has both "
            f"{values.least[row]:g} and {values.most[row]:g} in column {spec.value!r}. Choose one "
            "row with `where`, or add them up with `count`."
        )
    return np.asarray(values.least)


def _covered(
    spec: TargetSpec, regions_spec: RegionsSpec, regions: Regions
) -> tuple[Array | None, list[str]]:
    """Which regions the target covers, and notes on how they were chosen."""
    if spec.covers is None:
        return None, []
    if isinstance(spec.covers, dict):
        where = {**regions_spec.where, **spec.covers}
        part = read_regions(regions_spec.model_copy(update={"where": where}))
        return np.isin(regions.ids, part.ids), [n for n in part.notes if n not in regions.notes]
    covered = np.zeros(len(regions), dtype=bool)
    for name in spec.covers:
        if (row := regions.index.find(name)) < 0:
            raise not_found("region in `covers`:", name, [*regions.ids, *(regions.names or ())])
        covered[row] = True
    return covered, []
