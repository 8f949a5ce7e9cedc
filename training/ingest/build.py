"""From a spec to a city."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from eupas.model.data.city import TRIPS, City
from eupas.model.errors import EupasError
from eupas.model.limits import MIN_REGIONS

from ..geography import measure_wkb
from . import leaks
from .errors import in_section
from .progress import Progress, rising, steps
from .report import InputReport, Report
from .scan.query import Query
from .scan.shared import group_by_rows, scan, size
from .scan.watch import Finding, watcher_for
from .sections.attributes import name_attributes, plan_attributes
from .sections.districts import plan_districts
from .sections.plan import Plan
from .sections.regions import read_regions
from .sections.tables import plan_tables
from .sections.targets import Target, plan_targets
from .sections.trips import plan_trips
from .sections.zones import Layout
from .spatial.regions import Regions
from .spec import DISTRICTS, CitySpec, Condition
from .tally import Tally


def build_city(
    spec: CitySpec, progress: Progress = lambda share: None, regions: Regions | None = None
) -> City:
    """Read the source of every section, and the regions unless given. See also `City.report`."""
    for name, section in spec.inputs.items():
        with in_section(name):
            for part in filter(None, (section, section.zones)):
                part.source.sizes()  # Refuses a missing source before anything is read.
    leaks.check_columns(spec)
    with in_section("regions"):
        regions = regions or read_regions(spec.regions)
        if len(regions) < MIN_REGIONS:
            raise EupasError(
                f"A city needs at least {MIN_REGIONS} regions, and this has {len(regions)}. "
                "Check `id`, or cut a boundary into smaller cells with `grid` or `h3`."
            )
    results, reports = _read(spec, Layout(spec.regions, regions), rising(progress))
    tables = {name: results[name] for name in spec.tables}
    attributes = name_attributes({name: results[name] for name in spec.attributes})
    targets = _name_targets(spec, results)
    leaks.check_values(targets, attributes, tables)
    for name, table in tables.items():
        reports[name].notes.extend(
            f"Its categories add up to the target {target!r}, so the model is given the answer."
            for target in leaks.summed_targets(targets, table)
        )
    borders = regions.grid.borders() if regions.grid else None
    city = City(
        name=spec.name,
        ids=regions.ids,
        trips=results[TRIPS] if spec.trips else csr_array((len(regions),) * 2),
        tables=tables,
        attributes=attributes,
        targets={name: target.values for name, target in targets.items()},
        kinds={name: target.kind for name, target in targets.items()},
        histories={name: target.history for name, target in targets.items() if target.history},
        names=regions.names,
        geography=None if regions.wkb is None else measure_wkb(regions.wkb, borders),
        districts=results[DISTRICTS] if spec.districts else None,
        credit=spec.credit,
    )
    progress(1.0)
    report = _report(city, regions, {name: reports[name] for name in spec.inputs})
    return replace(city, report=report.as_json())


def _read(
    spec: CitySpec, layout: Layout, progress: Progress
) -> tuple[dict[str, Any], dict[str, InputReport]]:
    """A section that proves to hold subtotals is read again without them."""
    results: dict[str, Any] = {}
    reports: dict[str, InputReport] = {}
    found = defaultdict[str, list[str]](list)
    while len(results) < len(spec.inputs):
        plans = _plans(spec, layout, results)
        for name, tally, finding in _scan_all(plans, layout.regions, progress):
            where = spec.inputs[name].where
            found[name] += [finding.note] if finding else []
            if finding and (narrower := _without(where, finding.leave_out)) != where:
                spec = spec.with_where(name, narrower)
                continue
            tally.notes += found[name]
            with in_section(name):
                results[name] = plans[name].finish(tally)
            reports[name] = tally.report(filters=bool(where))
    return results, reports


def _without(where: Mapping[str, Condition], values: dict[str, list[str]]) -> dict[str, Condition]:
    narrower = dict(where)
    for column, texts in values.items():
        condition = where.get(column) or Condition.model_validate({})
        excluded = tuple(dict.fromkeys([*condition.excluded, *texts]))
        narrower[column] = condition.model_copy(update={"excluded": excluded})
    return narrower


def _plans(spec: CitySpec, layout: Layout, done: Mapping[str, Any]) -> dict[str, Plan[Any]]:
    plans: dict[str, Plan[Any]] = {**plan_tables(spec.tables, layout, done)}
    for name, attributes in spec.attributes.items():
        with in_section(name):
            plans[name] = plan_attributes(attributes, layout)
    for name, target in spec.targets.items():
        with in_section(name):
            plans[name] = plan_targets(name, target, layout, spec.period)
    if spec.districts:
        with in_section(DISTRICTS):
            plans[DISTRICTS] = plan_districts(spec.districts, layout)
    # Trips take longest, so a fault in any other source is found before them.
    if spec.trips:
        with in_section(TRIPS):
            plans[TRIPS] = plan_trips(spec.trips, layout)
    return {name: plan for name, plan in plans.items() if name not in done}


def _scan_all(
    plans: Mapping[str, Plan[Any]], regions: Regions, progress: Progress
) -> Iterator[tuple[str, Tally, Finding | None]]:
    """Each section, as soon as its sums are complete."""
    yield from ((name, Tally(), None) for name, plan in plans.items() if not plan.query)
    parts = {
        name: {name: plan.query} | {f"{name}: {c}": query for c, query in plan.by_column.items()}
        for name, plan in plans.items()
        if plan.query
    }
    queries: dict[str, Query] = {}
    watchers = {}
    for name, own in parts.items():
        queries |= own
        for key, query in own.items():
            if name not in watchers and (watcher := watcher_for(query)):
                watchers[name] = watcher
                queries[key] = replace(query, sums=[*query.sums, watcher], wants=watcher.choose)
    groups = group_by_rows(queries)
    for group, step in zip(groups, steps(progress, [size(group) for group in groups]), strict=True):
        tallies = scan(group, regions, step)
        for name in [name for name in group if name in parts]:
            for key in parts[name]:
                tallies[name].unreadable |= tallies[key].unreadable
            yield name, tallies[name], watchers[name].finding() if name in watchers else None


def _name_targets(spec: CitySpec, results: Mapping[str, Any]) -> dict[str, Target]:
    taken = {name: name for name in (TRIPS, *spec.inputs) if name not in spec.targets}
    targets: dict[str, Target] = {}
    # Those that a split names come last, so that the error is about the split.
    for section in sorted(spec.targets, key=lambda name: bool(spec.targets[name].split)):
        for name in results[section]:
            if (other := taken.setdefault(name, section)) != section:
                raise EupasError(
                    f"{section}: `split` makes a target named {name!r}, and the section {other!r} "
                    "has that name already. Rename that, or leave the value out with `where`."
                )
    for section in spec.targets:
        targets |= results[section]
    return targets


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
        empty=ids[activity == 0].tolist() if activity.any() else [],
        notes=list(regions.notes),
    )
