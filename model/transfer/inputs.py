"""Features that mean the same in any city, each under a name.

A region's features read its own counts alone. What they need of the other regions was fitted, and
is in `RegionState.surroundings`. Stored bases and checkpoints rely on what each name computes.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from ..data.city import ATTRIBUTES, TRIPS
from ..features.groups import Attributes, Inputs, with_thinned_trips
from ..features.scalers import Transform
from ..interval import rising

Columns = dict[tuple[str, ...], Tensor]
"""Blocks [N, k], each under the names of its columns."""

ENDS, ACCESS, DESTINATIONS, ALIKE, EXPECTED = "ends", "access", "destinations", "alike", "expected"
"""The keys of `RegionState.surroundings`."""
AREA = "area"
BUSIEST = (0.1, 0.3, 0.6)
"""The busiest destinations that together get these shares of all trips."""
ACCESS_KM = (1.0, 3.0)
ROOT = Transform("root", 3 / 8)

_WAYS = ("departures", "arrivals")
_OF_ENDS = (*_WAYS, *(f"among busiest {share}" for share in BUSIEST))
_OF_ACCESS = tuple(f"{what} {way}" for what in ("distance to", *ACCESS_KM) for way in _WAYS)
_FEW_TRIPS, _FEW_RECORDS = 100, 4


@dataclass(frozen=True, eq=False)
class Choice:
    """Some of an input's columns."""

    names: tuple[str, ...]
    columns: Tensor


@dataclass(frozen=True, eq=False)
class SharedInputs:
    totals: dict[str, str]
    """The name of each table's total."""
    categories: dict[str, Choice]
    """By table."""
    attributes: Choice | None
    scale: Attributes | None
    thin: float
    """The features count little of a pair with fewer trips. The volumes count every trip."""

    def thinned(self, inputs: Inputs) -> Inputs:
        return replace(inputs, counts=with_thinned_trips(inputs.counts, self.thin))

    def volumes(self, inputs: Inputs) -> Columns:
        """In their own units, from which a city's overall level of a target is judged."""
        values = inputs.counts.values
        found: Columns = {_WAYS: inputs.ends} if TRIPS in values else {}
        found |= {(name,): values[t].sum(1, keepdim=True) for t, name in self.totals.items()}
        if inputs.regions.areas is not None:
            found[AREA,] = 100 * inputs.areas
        if chosen := self.attributes:
            found[chosen.names] = values[ATTRIBUTES][:, chosen.columns]
        return {names: _fifth_root(x) for names, x in found.items()}

    def own(self, inputs: Inputs) -> Columns:
        """What describes the region itself, apart from its categories, from `thinned` inputs."""
        counts, regions = inputs.counts, inputs.regions
        found: Columns = {_WAYS: inputs.ends.log1p()} if TRIPS in counts.values else {}
        for table, name in self.totals.items():
            x = counts.values[table]
            found[name,] = (x.sum(1, keepdim=True) / x.shape[1]).log1p()
        if regions.areas is not None:
            found[AREA,] = (inputs.areas + 1e-4).log()
        if self.attributes and self.scale:
            found[self.attributes.names] = self.scale(inputs)[:, self.attributes.columns]
        if TRIPS not in counts.values:
            return found
        local = counts.by_end(counts.trips * (counts.pairs[0] == counts.pairs[1]), 0)
        found["local trips",] = local[:, None].log1p()
        concentration = inputs.trip_means([counts.trips.log1p()] * 2)
        found[_each("entropy of", _WAYS)] = inputs.ends.log1p() - concentration
        for end, x in enumerate(inputs.trip_products(counts.trips, regions.surroundings[ENDS])):
            names = _each(f"far end of {_WAYS[end]}:", _OF_ENDS)
            found[names] = x / (inputs.ends[:, end, None] + 1)
        if regions.centres is not None:
            found[_each("length of", _WAYS)] = inputs.trip_means([inputs.lengths.log()] * 2)
            found[_each("access:", _OF_ACCESS)] = regions.surroundings[ACCESS][0]
        return found

    def __call__(self, inputs: Inputs) -> Columns:
        inputs = self.thinned(inputs)
        found, counts, around = self.own(inputs), inputs.counts, inputs.regions.surroundings
        if TRIPS in counts.values:
            names, departures = names_of(found), inputs.ends[:, :1]
            (there,) = inputs.trip_products(counts.trips, around[DESTINATIONS])
            found[_each("at destinations:", names)] = there / (departures + 1)
            away = ROOT(counts.trips) * (counts.pairs[0] != counts.pairs[1])
            (alike,) = inputs.trip_products(away, around[ALIKE])
            found[_each("where trips are alike:", names)] = (
                alike * trip_weight(departures) - around[EXPECTED][0]
            )
        for table, chosen in self.categories.items():
            found[chosen.names] = (counts.values[table][:, chosen.columns] / _FEW_RECORDS).log1p()
        return found


def trip_weight(departures: Tensor) -> Tensor:
    """It brings the roots of a region's trips to about unit length, unless they are few."""
    return (departures + _FEW_TRIPS).rsqrt()


def names_of(columns: Mapping[tuple[str, ...], object]) -> tuple[str, ...]:
    return tuple(name for names in columns for name in names)


def joined(columns: Columns) -> Tensor:
    return torch.cat(list(columns.values()), 1)


def _each(prefix: str, names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(f"{prefix} {name}" for name in names)


@rising
def _fifth_root(x: Tensor) -> Tensor:
    """The heads' own power, so that a target in proportion to a volume is a line in it."""
    return (x.relu() + 1) ** 0.2 - ((-x).relu() + 1) ** 0.2
