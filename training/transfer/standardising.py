"""Fits the features that cities share to one city. No target is read."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from eupas.model.arrays import Array
from eupas.model.data.city import ATTRIBUTES, City
from eupas.model.data.counts import Counts
from eupas.model.data.regions import RegionState
from eupas.model.features.fitting import thin_trips
from eupas.model.features.groups import Attributes, Inputs
from eupas.model.features.scalers import Scaler
from eupas.model.transfer import inputs as shared
from eupas.model.transfer.inputs import Choice, SharedInputs, joined, names_of
from eupas.model.transfer.network import Standardiser, squashed

from . import names
from .gravity import Gravity

MOST_COLUMNS = 100
"""Of one table or of the attributes, that a city brings to a base."""
_THIN = 0.5
"""Of the trips that the city's own features count little of. All of it cost 1.5% in accuracy."""
_RARE = 0.5
"""Added to a category's variance, so that one record in a rare one stays a small step."""


@dataclass(frozen=True, eq=False)
class Standardised:
    standardiser: Standardiser
    regions: RegionState
    features: tuple[str, ...]
    volumes: tuple[str, ...]
    """The names of the columns."""


def standardise(
    city: City, counts: Counts, regions: RegionState, wanted: Container[str] | None = None
) -> Standardised | None:
    """Of the categories and attributes, it takes those that a base wants, or else the commonest.

    None if that leaves nothing but the regions' areas.
    """
    recipe = _recipe(city, counts, wanted)
    if not (city.has_trips or recipe.totals or recipe.attributes):
        return None
    if city.has_trips:
        regions = _with_surroundings(city, recipe, counts, regions)
    inputs = Inputs(counts, regions)
    features, volumes = recipe(inputs), recipe.volumes(inputs)
    categories = {name for chosen in recipe.categories.values() for name in chosen.names}
    floors = counts.tensor(np.array([_RARE * (name in categories) for name in names_of(features)]))
    mean = joined(volumes).mean(0)
    standardiser = Standardiser(
        recipe, _scaler(joined(features), floors), Scaler(mean, torch.ones_like(mean), None)
    )
    return Standardised(standardiser, regions, names_of(features), names_of(volumes))


def _scaler(x: Tensor, floors: Tensor | float = 0.0) -> Scaler:
    """The least variance keeps what is constant, such as the area of a grid's cells, at zero."""
    return Scaler(x.mean(0), (x.var(0) + floors + 1e-4).rsqrt(), None)


def _recipe(city: City, counts: Counts, wanted: Container[str] | None) -> SharedInputs:
    def choice(table: str, columns: Sequence[str], sizes: Array) -> Choice | None:
        keys = names.keys(columns)
        found = {
            names.of_column(table, key): int(column)
            for column in np.argsort(-sizes, stable=True)
            if (key := keys[column]) and sizes[column]
        }
        chosen = list(found)[:MOST_COLUMNS] if wanted is None else [n for n in found if n in wanted]
        places = counts.pairs.new_tensor([found[name] for name in chosen])
        return Choice(tuple(chosen), places) if chosen else None

    spellings = [names.key(table) for table in city.tables]
    tables = {n: t for n, t in city.tables.items() if spellings.count(names.key(n)) == 1}
    categories = {n: choice(n, t.categories, (t.counts > 0).sum(0)) for n, t in tables.items()}
    known = np.array([np.count_nonzero(~np.isnan(x)) for x in city.attributes.values()])
    attributes = choice(ATTRIBUTES, list(city.attributes), known)
    return SharedInputs(
        {table: names.of_total(table) for table in tables},
        {table: chosen for table, chosen in categories.items() if chosen},
        attributes,
        Attributes.fit(counts) if attributes else None,
        _THIN * thin_trips(city) if city.has_trips else 0.0,
    )


def _with_surroundings(
    city: City, recipe: SharedInputs, counts: Counts, regions: RegionState
) -> RegionState:
    inputs = recipe.thinned(Inputs(counts, regions))
    gravity, ends = Gravity.of(city, counts, recipe.thin), inputs.ends
    around = {shared.ENDS: _as_far_ends(ends).repeat(2, 1, 1)}
    if gravity.km is not None:
        around[shared.ACCESS] = _access(gravity.km, ends[gravity.hubs])[None]
    own = joined(recipe.own(replace(inputs, regions=replace(regions, surroundings=around))))
    z, weight = squashed(_scaler(own)(own)), shared.trip_weight(ends[:, :1])
    recorded, expected = (
        shared.ROOT(x * gravity.away) * weight for x in (gravity.trips, gravity.expected())
    )
    # With R the residuals, R R' z sums z over the regions whose trips stray as a region's own do.
    residuals = recorded - expected
    of_hubs = residuals.T @ z
    itself = residuals.square().sum(1, keepdim=True) * z
    around |= {
        shared.DESTINATIONS: z[None],
        shared.ALIKE: torch.zeros_like(z).index_put((gravity.hubs,), of_hubs)[None],
        shared.EXPECTED: (expected @ of_hubs + itself)[None],
    }
    return replace(regions, surroundings=around)


def _as_far_ends(ends: Tensor) -> Tensor:
    """[N, k], a region's volumes, and whether it is among the busiest destinations."""
    arrivals, logs = ends[:, 1].contiguous(), ends.log1p()
    ascending = arrivals.sort().values
    up_to = ascending.double().cumsum(0)[torch.searchsorted(ascending, arrivals, right=True) - 1]
    busier = 1 - up_to / ascending.double().sum()
    return torch.cat([logs - logs.mean(0), busier[:, None] < ends.new_tensor(shared.BUSIEST)], 1)


def _access(km: Tensor, ends: Tensor) -> Tensor:
    """[N, k], the mean log distance to the city's trips, and how many of them lie near."""
    near = [((-km / reach).exp() @ ends).log1p() for reach in shared.ACCESS_KM]
    return torch.cat([km.log() @ (ends / (ends.sum(0) + 1e-9)), *near], 1)
