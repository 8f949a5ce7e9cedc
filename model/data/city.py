"""A city: regions, the counts that describe them, and the values to predict."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from scipy.sparse import csr_array

from ..arrays import Array, Floats, Ints
from ..errors import EupasError, NotFoundError, not_found
from ..limits import MIN_REGIONS
from .history import History

TRIPS = "trips"
"""The name that stands for the trip matrix wherever a table can be named."""

ATTRIBUTES = "attributes"
"""The name that stands for the attributes in the same way."""

DIRECTIONS = ("departures", "arrivals")
"""The categories of the trips table, in the order of a pair's ends."""

IdType = Literal["text", "integer", "float"]

MIN_KNOWN = 10
"""Known values that a target needs: each of five folds must leave enough to fit a head on."""


@dataclass(frozen=True, eq=False)
class Table:
    """Counts [N, C] of each category in each region."""

    categories: tuple[str, ...]
    counts: Floats
    missing: Array | None = None
    """[N, C], in the table of attributes alone: where the median stands in for a value."""

    @cached_property
    def mean(self) -> Floats:
        """[C], over the regions whose value is known."""
        return np.asarray(
            self.counts.mean(0, where=True if self.missing is None else ~self.missing)
        )

    @cached_property
    def range(self) -> tuple[Floats, Floats]:
        return self.counts.min(0), self.counts.max(0)


@dataclass(frozen=True)
class TargetKind:
    adds_up: bool | None = None
    """Whether a sum over regions means anything. None where nobody has said."""
    range: tuple[float, float] | None = None
    """The least and the most that a value can be. Either may be infinite."""


COUNTED = TargetKind(adds_up=True)
_UNSTATED = TargetKind()


@dataclass(frozen=True, eq=False)
class Geography:
    wkb: tuple[bytes, ...]
    """One valid polygon or multipolygon per region, in longitude and latitude (WGS 84)."""
    centres: Floats
    """[N, 2], km east and north of the city's middle."""
    areas: Floats
    """[N], square km."""
    borders: Ints
    """[2, E], pairs of regions that touch, in both directions."""

    @cached_property
    def shapes(self) -> Array:
        import shapely

        return np.asarray(shapely.from_wkb(self.wkb))


@dataclass(frozen=True, eq=False)
class City:
    """Every sequence and array follows the order of `ids`."""

    name: str
    ids: tuple[str, ...]
    trips: csr_array
    """[N, N] float64 counts. Rows are origins. It is all zero in a city without trips."""
    tables: Mapping[str, Table]
    targets: Mapping[str, Floats] = field(default_factory=dict)
    """[N] each, NaN where the value is unknown."""
    names: tuple[str, ...] | None = None
    geography: Geography | None = None
    districts: tuple[str | None, ...] | None = None
    synthetic: bool = False
    benchmark: bool = False
    """Folds follow the region order, as in the papers, instead of a fixed shuffle."""
    credit: str = ""
    report: Mapping[str, Any] | None = None
    """The build report, as JSON."""
    kinds: Mapping[str, TargetKind] = field(default_factory=dict)
    """By target. Read it through `kind`."""
    attributes: Mapping[str, Floats] = field(default_factory=dict)
    """[N] each, NaN where missing: numbers that describe a region and count nothing in it."""
    histories: Mapping[str, History] = field(default_factory=dict)
    """Of the targets that have one."""
    id_type: IdType = "text"
    """What the ids were in the frame that they came from, for answers to join back onto it."""
    transferred: tuple[str, ...] = ()
    """In a checkpoint, the targets that come from a base. None of their values is known."""

    def __post_init__(self) -> None:
        n = len(self.ids)
        if n < MIN_REGIONS:
            raise EupasError(f"A city needs at least {MIN_REGIONS} regions, and this has {n}.")
        if len(self._rows) != n:
            raise EupasError("Region ids must be unique.")
        if TRIPS in self.tables or (self.attributes and ATTRIBUTES in self.tables):
            raise EupasError(f"A table needs a name other than {TRIPS!r} and {ATTRIBUTES!r}.")
        if self.has_trips or self.trips.shape != (n, n):
            _check_counts(TRIPS, self.trips.data, self.trips.shape == (n, n))
        if not (self.has_trips or self.tables or self.attributes or self.geography):
            raise EupasError(
                "Nothing describes these regions. Give them polygons, trips, a table or attributes."
            )
        for name, table in self.tables.items():
            _check_counts(name, table.counts, table.counts.shape == (n, len(table.categories)))
        for name, values in self.targets.items():
            if name not in self.transferred:
                _check_target(name, values, n)
            _check_range(name, values, self.kind(name), self.ids)
        for name, values in self.attributes.items():
            if values.shape != (n,) or np.isinf(values).any() or np.isnan(values).all():
                raise EupasError(f"Attribute {name!r} needs a finite value for some regions.")
        for name, history in self.histories.items():
            if name not in self.targets or history.counts.shape[0] != n:
                raise EupasError(f"The history of {name!r} does not line up with a target.")

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def has_trips(self) -> bool:
        return bool(self.trips.nnz)

    def kind(self, target: str) -> TargetKind:
        return self.kinds.get(target, _UNSTATED)

    def recorded(self) -> Self:
        """Without the transferred targets."""
        if not self.transferred:
            return self
        own = {name: y for name, y in self.targets.items() if name not in self.transferred}
        return replace(self, targets=own, kinds={n: self.kind(n) for n in own}, transferred=())

    def row(self, region_id: str) -> int:
        if region_id not in self._rows:
            raise not_found("region", region_id, self.ids)
        return self._rows[region_id]

    def profile(self, name: str) -> Table:
        if name == TRIPS and not self.has_trips:
            raise NotFoundError(
                "This city has no trips. Add [trips] to city.toml, and train again."
            )
        if name not in self.profiles:
            raise not_found("table", name, self.profiles)
        return self.profiles[name]

    def check_inputs(self, purpose: str) -> None:
        if not self.profiles:
            raise EupasError(
                f"This city has no trips, tables or attributes, so there is nothing to {purpose}. "
                "Add some to city.toml, and train again."
            )

    def target_column(self, name: str) -> int:
        if name not in self.targets:
            raise not_found("target", name, self.targets)
        return list(self.targets).index(name)

    def check_recorded(self, target: str, lacks: str) -> None:
        self.target_column(target)
        if target in self.transferred:
            raise EupasError(
                f"Target {target!r} is transferred from a base, and no value of it is recorded "
                f"here, so it has no {lacks}. Add its records to city.toml, then build and train "
                "again."
            )

    def history(self, target: str) -> History:
        self.check_recorded(target, "history, forecast or trend")
        if target not in self.histories:
            raise EupasError(
                f"Target {target!r} has no history. Add `time`, the column of its dates, to its "
                "section of city.toml, then build and train again."
            )
        return self.histories[target]

    def outside_history(self, target: str) -> float:
        """The events in a target's values that its history lacks."""
        gaps = self.targets[target] - self.history(target).counts.sum(axis=1)
        return float(np.nansum(gaps).round())

    @cached_property
    def profiles(self) -> dict[str, Table]:
        """Every input that it has, by region: trips out and in, each table, and the attributes."""
        ends = np.column_stack([self.trips.sum(axis=1), self.trips.sum(axis=0)])
        profiles = {TRIPS: Table(DIRECTIONS, ends)} if self.has_trips else {}
        profiles |= self.tables
        if self.attributes:
            x = np.column_stack(list(self.attributes.values()))
            filled = np.where(np.isnan(x), np.nanmedian(x, axis=0), x)
            profiles[ATTRIBUTES] = Table(tuple(self.attributes), filled, np.isnan(x))
        return profiles

    @cached_property
    def local_trips(self) -> Floats:
        """[N], those that stay within a region."""
        return np.asarray(self.trips.diagonal())

    @cached_property
    def observed(self) -> Floats:
        """[N, T], one column per target."""
        return np.array(list(self.targets.values()), dtype=np.float64).reshape(-1, len(self)).T

    @cached_property
    def whole_numbers(self) -> frozenset[str]:
        """The targets that hold no fraction."""
        recorded = self.recorded().targets.items()
        return frozenset(name for name, y in recorded if not (y % 1 > 0).any())

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {region_id: row for row, region_id in enumerate(self.ids)}


def _check_counts(name: str, counts: Floats, fits: bool) -> None:
    if not fits:
        raise EupasError(f"The counts of {name!r} do not line up with the regions.")
    if not np.isfinite(counts).all() or (counts < 0).any():
        raise EupasError(f"The counts of {name!r} must be finite and not negative.")
    if not counts.any():
        raise EupasError(f"The counts of {name!r} are all zero.")


def _check_target(name: str, values: Floats, n: int) -> None:
    if values.shape != (n,) or np.isinf(values).any():
        raise EupasError(f"Target {name!r} needs one finite or unknown value per region.")
    known = values[~np.isnan(values)]
    if len(known) < MIN_KNOWN:
        raise EupasError(
            f"Target {name!r} is known for {len(known)} regions, and learning it takes at least "
            f"{MIN_KNOWN}. Add values, or leave the target out."
        )
    if np.ptp(known) == 0:
        raise EupasError(
            f"Target {name!r} is {known[0]:g} in every known region, so there is no variation to "
            "learn. Check its column and filters."
        )


def _check_range(name: str, values: Floats, kind: TargetKind, ids: tuple[str, ...]) -> None:
    low, high = kind.range or (-np.inf, np.inf)
    for row in np.flatnonzero((values < low) | (values > high)):
        raise EupasError(
            f"Target {name!r} is {values[row]:g} in region {ids[row]!r}, outside its `range` of "
            f"{low:g} to {high:g}. Widen the range, or leave such rows out with `where`."
        )
