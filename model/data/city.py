"""A city: regions, the counts that describe them, and the values to predict."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from ..arrays import Array, Floats, Ints
from ..errors import EupasError, not_found
from ..limits import MIN_REGIONS

TRIPS = "trips"
"""The name that stands for the trip matrix wherever a table can be named."""

DIRECTIONS = ("departures", "arrivals")
"""The categories of the trips table, in the order of a pair's ends."""

MIN_KNOWN = 10
"""Known values that a target needs: each of five folds must leave enough to fit a head on."""


@dataclass(frozen=True, eq=False)
class Table:
    """Counts [N, C] of each category in each region."""

    categories: tuple[str, ...]
    counts: Floats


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
    """[N, N] float64 counts. Rows are origins."""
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

    def __post_init__(self) -> None:
        n = len(self.ids)
        if n < MIN_REGIONS:
            raise EupasError(f"A city needs at least {MIN_REGIONS} regions, and this has {n}.")
        if len(self._rows) != n:
            raise EupasError("Region ids must be unique.")
        if not self.tables or TRIPS in self.tables:
            raise EupasError(f"A city needs a category table, under a name other than {TRIPS!r}.")
        _check_counts(TRIPS, self.trips.data, self.trips.shape == (n, n))
        for name, table in self.tables.items():
            _check_counts(name, table.counts, table.counts.shape == (n, len(table.categories)))
        for name, values in self.targets.items():
            _check_target(name, values, n)

    def __len__(self) -> int:
        return len(self.ids)

    def row(self, region_id: str) -> int:
        if region_id not in self._rows:
            raise not_found("region", region_id, self.ids)
        return self._rows[region_id]

    def table(self, name: str) -> Table:
        if name not in self.tables:
            raise not_found("table", name, [TRIPS, *self.tables])
        return self.tables[name]

    def target_column(self, name: str) -> int:
        if name not in self.targets:
            raise not_found("target", name, self.targets)
        return list(self.targets).index(name)

    @cached_property
    def profiles(self) -> dict[str, Table]:
        """Every input as a table of regions: the trips out and in, then each category table."""
        ends = np.column_stack([self.trips.sum(axis=1), self.trips.sum(axis=0)])
        return {TRIPS: Table(DIRECTIONS, ends), **self.tables}

    @cached_property
    def observed(self) -> Floats:
        """[N, T], one column per target."""
        return np.array(list(self.targets.values()), dtype=np.float64).reshape(-1, len(self)).T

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
