"""From city.toml to a city."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from eupas.model.data.city import TRIPS, City, Table
from eupas.model.errors import EupasError
from eupas.model.limits import MIN_REGIONS

from ..geography import measure
from .readers.sources import data_paths
from .report import InputReport, Report
from .scan import Job
from .sections.counts import read_table, read_trips
from .sections.districts import read_districts
from .sections.regions import Regions, read_regions
from .sections.targets import read_target
from .spec import DISTRICTS, Source, load_spec
from .tally import Tally


def build_city(path: Path, progress: Callable[[float], None] = lambda share: None) -> City:
    """Read every file that `path` names. The report is in `City.report`."""
    spec, folder = load_spec(path), path.parent
    sources: dict[str, Source] = {**spec.tables, **spec.targets}
    if spec.districts:
        sources[DISTRICTS] = spec.districts
    # Trips take longest, so a fault in any other input is found before them.
    sources[TRIPS] = spec.trips
    sizes = {}
    for name, source in sources.items():
        with _blaming(name):
            sizes[name] = sum(file.stat().st_size for file in data_paths(folder, source)) + 1
    with _blaming("regions"):
        regions = read_regions(spec.regions, folder)
        if len(regions) < MIN_REGIONS:
            raise EupasError(
                f"A city needs at least {MIN_REGIONS} regions, and this has {len(regions)}. "
                "Check `id`, or cut a boundary into cells with `h3`."
            )
    reports: dict[str, InputReport] = {}

    @contextmanager
    def reading(name: str) -> Iterator[Job]:
        done, total = sum(sizes[read] for read in reports), sum(sizes.values())
        job = Job(folder, regions, Tally(), lambda s: progress((done + s * sizes[name]) / total))
        with _blaming(name):
            yield job
        reports[name] = job.tally.report(filters=bool(sources[name].where))

    tables: dict[str, Table] = {}
    targets, districts = {}, None
    for name, table in spec.tables.items():
        with reading(name) as job:
            tables[name] = read_table(table, job, sum(len(t.categories) for t in tables.values()))
    for name, target in spec.targets.items():
        with reading(name) as job:
            targets[name] = read_target(target, spec.regions, job)
    if spec.districts:
        with reading(DISTRICTS) as job:
            districts = read_districts(spec.districts, job)
    with reading(TRIPS) as job:
        trips = read_trips(spec.trips, job)
    city = City(
        name=spec.name or path.resolve().parent.name,
        ids=regions.ids,
        trips=trips,
        tables=tables,
        targets=targets,
        names=regions.names,
        geography=None if regions.shapes is None else measure(regions.shapes),
        districts=districts,
        credit=spec.credit,
    )
    progress(1.0)
    inputs = {TRIPS: reports[TRIPS], **reports}
    return replace(city, report=_report(city, regions, inputs).as_json())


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


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except EupasError as error:
        raise EupasError(f"{name}: {error}") from None
