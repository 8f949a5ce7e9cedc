"""A city as the library hands it out, and the ways to get one that need no frames."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from eupas.client.extras import optional
from eupas.library.arguments import PathLike, as_path
from eupas.library.imports import importing
from eupas.model.data import city as stored
from eupas.model.errors import ArgumentError
from eupas.model.schemas.report import figure
from eupas.model.schemas.summary import Summarised, Summary, summary_of
from eupas.model.storage import city as storage
from eupas.model.threads import taking_turns
from eupas.training.ingest.report import Report, listed

if TYPE_CHECKING:
    import geopandas


@dataclass(frozen=True, eq=False, repr=False)
class City(Summarised):
    """Regions with their inputs and targets, ready for `eupas.train`."""

    data: stored.City
    """The arrays themselves. Do not change them."""
    guessed: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """By section, the keys that `build` worked out from a frame. They are not saved."""

    @property
    def name(self) -> str:
        return self.data.name

    @property
    def ids(self) -> tuple[str, ...]:
        return self.data.ids

    @property
    def targets(self) -> list[str]:
        return list(self.data.targets)

    @property
    def report(self) -> Report | None:
        """What became of every row. None for a city that was generated or fetched."""
        return None if self.data.report is None else Report.model_validate(self.data.report)

    @taking_turns()
    def to_frame(self, *, geometry: bool = True) -> "geopandas.GeoDataFrame":
        """Each region's recorded targets, attributes and table totals, to check before training."""
        from eupas.client.frames import by_region

        data = self.data
        columns: dict[str, object] = {"name": data.names, "district": data.districts}
        columns |= {f"observed.{name}": values for name, values in data.targets.items()}
        columns |= {f"attributes.{name}": values for name, values in data.attributes.items()}
        columns |= {f"totals.{name}": table.counts.sum(1) for name, table in data.tables.items()}
        known = {name: values for name, values in columns.items() if values is not None}
        frame = optional("pandas", "Data frames").DataFrame(known, index=range(len(data)))
        return by_region(frame, data, geometry)

    def save(self, folder: PathLike) -> None:
        """Write the folder that `eupas train` takes."""
        storage.save_city(self.data, as_path("folder", folder))

    def __len__(self) -> int:
        return len(self.data)

    _repr_pretty_ = Summarised._repr_pretty_  # Or IPython would prefer this class's `__repr__`.

    def __repr__(self) -> str:
        return f"<eupas.City {self.name!r}: {len(self):,} regions, targets {self.targets}>"


def load_city(folder: PathLike) -> City:
    """Open a city from `City.save`, `eupas build`, `eupas fetch` or `eupas generate`."""
    return City(storage.load_city(as_path("folder", folder)))


def generate(regions: int = 200, seed: int = 0) -> City:
    """Make up a city, with trips, places and three years of events. It is no real place."""
    for name, value in (("regions", regions), ("seed", seed)):
        if not isinstance(value, int | np.integer) or value < 0:
            raise ArgumentError(f"{name}: Give a whole number from zero, and not {value!r}.")
    with importing():
        from eupas.training.datasets.synthetic import generate_city
    return City(generate_city(int(regions), int(seed), history=True))


def fetch(name: str, mirror: PathLike | None = None) -> City:
    """Download a benchmark city, manhattan or chicago. `mirror` is a folder or URL with a copy."""
    with importing():
        from eupas.training.datasets.benchmarks import fetch_city
    return City(fetch_city(str(name), None if mirror is None else str(mirror)))


@summary_of.register
def _city(city: City) -> Summary:
    data = city.data
    area = f", {data.geography.areas.sum():,.1f} km²" if data.geography else ", with no polygons"
    facts = {
        "Regions": f"{len(data):,}{area}",
        "Trips": f"{data.trips.sum():,.0f}" if data.has_trips else "",
        "Tables": listed([f"{n} ({len(t.categories):,} kinds)" for n, t in data.tables.items()]),
        "Attributes": listed(list(data.attributes)),
        "Districts": f"{len(set(data.districts) - {None}):,}" if data.districts else "",
    }
    notes = [data.credit] if data.credit else []
    for name, keys in city.guessed.items():
        notes.append(f"{name}: took {', '.join(f'{k} = {_short(v)}' for k, v in keys.items())}.")
    inputs = report.inputs if (report := city.report) else {}
    lost = [
        f"{name} ({entry.missing + entry.outside:,} of {entry.rows:,})"
        for name, entry in inputs.items()
        if entry.missing or entry.outside
    ]
    if lost:
        notes.insert(0, f"Rows missing or outside: {listed(lost)}. The city's report has more.")
    targets = [_target(data, name) for name in data.targets]
    return Summary(f"City: {data.name}", {k: v for k, v in facts.items() if v}, [targets], notes)


def _short(value: object) -> str:
    return listed(list(map(repr, value)), 5) if isinstance(value, list) else repr(value)


def _target(city: stored.City, name: str) -> dict[str, str]:
    values, history = city.targets[name], city.histories.get(name)
    span = (
        history
        and f"{len(history):,} {history.period}s, {history.start} to {history.starts(1)[-1] - 1}"
    )
    return {
        "Target": name,
        "Regions known": f"{np.count_nonzero(~np.isnan(values)):,}",
        "Mean": figure(float(np.nanmean(values))),
        "Total": f"{np.nansum(values):,.0f}" if city.kind(name).adds_up else "",
        "History": span or "none",
    }


@summary_of.register
def _report(report: Report) -> Summary:
    parts = ("rows", "placed", "missing", "outside", "filtered", "repeated")
    rows = [
        {"Input": name} | {p: f"{n:,}" for p in parts if (n := getattr(entry, p)) is not None}
        for name, entry in report.inputs.items()
    ]
    notes = [*report.about_regions(), *report.about_inputs()]
    return Summary(f"Build report: {report.regions:,} regions", {}, [rows], notes)
