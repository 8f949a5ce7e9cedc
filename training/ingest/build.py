"""From a spec to a city."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from eupas.model.data.city import TRIPS, City
from eupas.model.errors import EupasError
from eupas.model.limits import MIN_REGIONS

from ..geography import measure
from .errors import in_section
from .progress import Progress, steps
from .report import InputReport, Report
from .scan.shared import group_by_rows, scan, size
from .sections.districts import plan_districts
from .sections.plan import Plan
from .sections.regions import read_regions
from .sections.tables import plan_tables
from .sections.targets import plan_target
from .sections.trips import plan_trips
from .spatial.regions import Regions
from .spec import DISTRICTS, CitySpec, InputSpec
from .tally import Tally


def build_city(spec: CitySpec, progress: Progress = lambda share: None) -> City:
    """Read the source of every section. The report is in `City.report`."""
    inputs: dict[str, InputSpec] = {TRIPS: spec.trips, **spec.tables, **spec.targets}
    if spec.districts:
        inputs[DISTRICTS] = spec.districts
    for name, section in inputs.items():
        with in_section(name):
            section.source.sizes()  # Refuses a missing source before anything is read.
    with in_section("regions"):
        regions = read_regions(spec.regions)
        if len(regions) < MIN_REGIONS:
            raise EupasError(
                f"A city needs at least {MIN_REGIONS} regions, and this has {len(regions)}. "
                "Check `id`, or cut a boundary into cells with `h3`."
            )
    plans = _plans(spec, regions)
    results, reports = {}, {}
    for name, tally in _scan_all(plans, regions, progress):
        with in_section(name):
            results[name] = plans[name].finish(tally)
        reports[name] = tally.report(filters=bool(inputs[name].where))
    city = City(
        name=spec.name,
        ids=regions.ids,
        trips=results[TRIPS],
        tables={name: results[name] for name in spec.tables},
        targets={name: results[name] for name in spec.targets},
        kinds={name: target.kind for name, target in spec.targets.items()},
        names=regions.names,
        geography=None if regions.shapes is None else measure(regions.shapes),
        districts=results[DISTRICTS] if spec.districts else None,
        credit=spec.credit,
    )
    progress(1.0)
    report = _report(city, regions, {name: reports[name] for name in inputs})
    return replace(city, report=report.as_json())


def _plans(spec: CitySpec, regions: Regions) -> dict[str, Plan[Any]]:
    plans: dict[str, Plan[Any]] = {**plan_tables(spec.tables, regions)}
    for name, target in spec.targets.items():
        with in_section(name):
            plans[name] = plan_target(target, spec.regions, regions)
    if spec.districts:
        with in_section(DISTRICTS):
            plans[DISTRICTS] = plan_districts(spec.districts, regions)
    # Trips take longest, so a fault in any other source is found before them.
    plans[TRIPS] = plan_trips(spec.trips, regions)
    return plans


def _scan_all(
    plans: Mapping[str, Plan[Any]], regions: Regions, progress: Progress
) -> Iterator[tuple[str, Tally]]:
    """Each section, as soon as its sums are complete."""
    yield from ((name, Tally()) for name, plan in plans.items() if not plan.query)
    groups = group_by_rows({name: plan.query for name, plan in plans.items() if plan.query})
    for group, step in zip(groups, steps(progress, [size(group) for group in groups]), strict=True):
        yield from scan(group, regions, step).items()


def _report(city: City, regions: Regions, inputs: dict[str, InputReport]) -> Report:
    ids = np.array(city.ids)
    activity = city.trips.sum(axis=0) + city.trips.sum(axis=1)
    activity += sum(table.counts.sum(axis=1) for table in city.tables.values())
    return Report(
        regions=len(city),
        inputs=inputs,
        merged=list(regions.merged),
        repaired=list(regions.repaired),
        isolated=np.delete(ids, city.geography.borders[0]).tolist() if city.geography else [],
        empty=ids[activity == 0].tolist(),
        notes=list(regions.notes),
    )
