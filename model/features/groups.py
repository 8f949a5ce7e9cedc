"""From counts to named groups of features [N, F], differentiably.

A checkpoint stores each measure with its parameters. To change what one computes, add a parameter
or a kind: old checkpoints must go on getting what they were trained on.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Literal, Self

import torch
from pydantic import Discriminator
from torch import Tensor

from ..data.city import ATTRIBUTES, TRIPS
from ..data.counts import Counts
from ..data.regions import RegionState
from .scalers import Scaler, Transform, thinned
from .sparse import SparseRows, is_dense

EMBEDDING = "embedding"
UNBOUNDED = "unbounded "
"""The prefix of the groups by which a region counts as out of range."""


def of_table(name: str) -> str:
    """The name of a table's own group or relation. The prefix keeps it apart from all others."""
    return f"table:{name}"


def with_thinned_trips(counts: Counts, thin: float) -> Counts:
    """A trip or two between a pair is chance as often as not, and the cheapest record to fake."""
    if TRIPS not in counts.values:
        return counts
    return replace(counts, values=counts.values | {TRIPS: thinned(counts.trips, thin)})


@dataclass(frozen=True, eq=False)
class Inputs:
    """What the measures of one pass read and share."""

    counts: Counts
    regions: RegionState

    @classmethod
    def of(cls, counts: Counts, regions: RegionState, thin: float) -> Self:
        return cls(with_thinned_trips(counts, thin), regions)

    @property
    def areas(self) -> Tensor:
        assert self.regions.areas is not None
        return self.regions.areas[:, None]

    def trip_products(self, values: Tensor, x: Tensor) -> list[Tensor]:
        """The trip matrix with these values [E] times x[0], and its transpose times any x[1]."""
        n, (origin, destination) = self.counts.regions, self.counts.pairs
        values = self.counts.summands(values)
        if not is_dense(n):
            return [rows.times(values, part) for rows, part in zip(self._rows, x, strict=False)]
        dense = values.new_zeros(n * n).index_add(0, origin * n + destination, values).view(n, n)
        return [matrix @ part for matrix, part in zip((dense, dense.T), x, strict=False)]

    @cached_property
    def ends(self) -> Tensor:
        """[N, 2], departures and arrivals."""
        return self.counts.profile(TRIPS)

    @cached_property
    def lengths(self) -> Tensor:
        """[E], km. A trip within a region crosses half of it."""
        centres, (origin, destination) = self.regions.centres, self.counts.pairs
        assert centres is not None
        within = (origin == destination) * self.areas[origin, 0].sqrt() / 2
        lengths: Tensor = (centres[origin] - centres[destination]).norm(dim=1) + within + 1e-3
        return lengths

    def trip_means(self, values: Sequence[Tensor]) -> Tensor:
        """[N, 2], the means of values[0] [E] over departures and of values[1] over arrivals."""
        counts = self.counts
        sums = [counts.by_end(counts.trips * x, end) for end, x in enumerate(values)]
        return torch.stack(sums, 1) / (self.ends + 1)

    @cached_property
    def _rows(self) -> list[SparseRows]:
        pairs = self.counts.pairs
        return [SparseRows.of(pairs[end], pairs[1 - end], self.counts.regions) for end in (0, 1)]


@dataclass(frozen=True)
class Volume:
    """The trips that start, end and stay in the region, its tables' totals, and its area."""

    inputs: tuple[str, ...]
    transform: Transform
    unit_area: float | None
    area: Transform
    kind: Literal["volume"] = "volume"

    def __call__(self, inputs: Inputs) -> Tensor:
        columns = [self.transform(_totals(inputs.counts, name)) for name in self.inputs]
        if self.unit_area:
            columns.append(self.area(inputs.areas / self.unit_area))
        return torch.cat(columns, 1)


def _totals(counts: Counts, name: str) -> Tensor:
    if name != TRIPS:
        return counts.values[name].sum(1, keepdim=True)
    local = counts.by_end(counts.trips * (counts.pairs[0] == counts.pairs[1]), 0)
    return torch.column_stack([counts.profile(TRIPS), local])


@dataclass(frozen=True, eq=False)
class TableCounts:
    table: str
    transform: Transform
    basis: Tensor | None
    """[C, k], the leading singular vectors of a wide table."""
    weights: Tensor | None = None
    """[C], which shrink the categories that one record would swamp."""
    kind: Literal["table"] = "table"

    def __call__(self, inputs: Inputs) -> Tensor:
        x = self.transform(inputs.counts.values[self.table])
        x = x if self.weights is None else x * self.weights
        return x if self.basis is None else x @ self.basis


@dataclass(frozen=True)
class Mix:
    """The tables' shares, whatever the volume."""

    tables: tuple[TableCounts, ...]
    kind: Literal["mix"] = "mix"

    def __call__(self, inputs: Inputs) -> Tensor:
        shares = [t(inputs) * (_totals(inputs.counts, t.table) + 1).rsqrt() for t in self.tables]
        return torch.cat(shares, 1)


@dataclass(frozen=True)
class Density:
    """The tables' counts by area."""

    tables: tuple[TableCounts, ...]
    unit_area: float
    least_area: float
    """It keeps a sliver of a polygon from being the densest place in the city."""
    kind: Literal["density"] = "density"

    def __call__(self, inputs: Inputs) -> Tensor:
        side = (inputs.areas.clamp(min=self.least_area) / self.unit_area).sqrt()
        return torch.cat([table(inputs) for table in self.tables], 1) / side


@dataclass(frozen=True)
class Flows:
    """The trips to and from each other region, on their singular vectors."""

    bases: str
    """A key of `RegionState.flow_bases`."""
    transform: Transform
    unit: bool
    """At unit length: where the trips go, whatever their number."""
    least: float = 1.0
    """Added to the squared length, so that a few trips point nowhere in particular."""
    kind: Literal["flows"] = "flows"

    def __call__(self, inputs: Inputs) -> Tensor:
        counts = inputs.counts
        values = self.transform(counts.trips)
        products = inputs.trip_products(values, inputs.regions.flow_bases[self.bases])
        if self.unit:
            products = [
                x * self.unit_scale(counts, values, e)[:, None] for e, x in enumerate(products)
            ]
        return torch.cat(products, 1)

    def unit_scale(self, counts: Counts, values: Tensor, end: int) -> Tensor:
        """[N], what brings each region's trips from or to it to a length of nearly one."""
        return (counts.by_end(values.square(), end) + self.least).rsqrt()


@dataclass(frozen=True)
class Departures:
    """By themselves: where trips are commutes, they are the residents who work."""

    transform: Transform
    kind: Literal["departures"] = "departures"

    def __call__(self, inputs: Inputs) -> Tensor:
        return self.transform(inputs.ends[:, :1])


@dataclass(frozen=True)
class TripShape:
    """Each way: the entropy of a region's trips, the volume at their other ends, their length."""

    mean_log_ends: tuple[float, float]
    """It stands in for the other ends of a region with no trips."""
    lengths: bool
    kind: Literal["trip_shape"] = "trip_shape"

    def __call__(self, inputs: Inputs) -> Tensor:
        pairs, log_ends = inputs.counts.pairs, inputs.ends.log1p()
        log_trips = inputs.counts.trips.log1p()
        others = [
            (log_ends[:, end] - self.mean_log_ends[end]).index_select(0, pairs[end])
            for end in (1, 0)
        ]
        columns = [log_ends - inputs.trip_means([log_trips] * 2), inputs.trip_means(others)]
        if self.lengths:
            columns.append(inputs.trip_means([inputs.lengths.log()] * 2))
        return torch.cat(columns, 1)


@dataclass(frozen=True)
class ShortTrips:
    """Each way, the root of the share of trips that are short against each of some distances."""

    km: tuple[float, ...]
    kind: Literal["short_trips"] = "short_trips"

    def __call__(self, inputs: Inputs) -> Tensor:
        shares = [inputs.trip_means([(-inputs.lengths / km).exp()] * 2) for km in self.km]
        return (torch.cat(shares, 1) + 0.01).sqrt()


@dataclass(frozen=True, eq=False)
class Attributes:
    """Each in its own unit, and by its root if it is skewed. Then a mark for each that has gaps."""

    unit: Tensor
    rooted: Tensor
    gaps: Tensor
    """[A] each."""
    kind: Literal["attributes"] = "attributes"

    @classmethod
    def fit(cls, counts: Counts) -> Self:
        assert counts.missing is not None
        x = counts.values[ATTRIBUTES]
        unit = x.std(0).where(x.std(0) > 0, 1)
        skewed = ((x - x.mean(0)) / unit).pow(3).mean(0) > 0.5
        return cls(unit, skewed & (x >= 0).all(0), counts.missing.any(0))

    def __call__(self, inputs: Inputs) -> Tensor:
        assert inputs.counts.missing is not None
        x = inputs.counts.values[ATTRIBUTES] / self.unit
        x = x.where(~self.rooted, (x.relu() + 0.02).sqrt())
        return torch.cat([x, inputs.counts.missing[:, self.gaps].to(self.unit)], 1)


@dataclass(frozen=True)
class Place:
    """The region's centre."""

    kind: Literal["place"] = "place"

    def __call__(self, inputs: Inputs) -> Tensor:
        assert inputs.regions.centres is not None
        return inputs.regions.centres


Measure = Annotated[
    Volume
    | TableCounts
    | Mix
    | Density
    | Flows
    | Departures
    | TripShape
    | ShortTrips
    | Attributes
    | Place,
    Discriminator("kind"),
]


@dataclass(frozen=True)
class Group:
    measure: Measure
    scaler: Scaler


def features_of(
    groups: Mapping[str, Group], counts: Counts, regions: RegionState, thin: float
) -> dict[str, Tensor]:
    inputs = Inputs.of(counts, regions, thin)
    return {name: group.scaler(group.measure(inputs)) for name, group in groups.items()}
