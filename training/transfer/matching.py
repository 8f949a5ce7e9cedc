"""Fits a base to a new city: refuses a leak, lines up the inputs, and says what matched."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor

from eupas.model import words
from eupas.model.data.city import ATTRIBUTES, TRIPS, City
from eupas.model.data.counts import Counts
from eupas.model.data.footprint import Footprint
from eupas.model.data.regions import RegionState
from eupas.model.errors import EupasError
from eupas.model.features.groups import Inputs
from eupas.model.schemas.transfer import InputMatch
from eupas.model.storage.base import Base
from eupas.model.tensors import mapped
from eupas.model.transfer.inputs import AREA, Choice
from eupas.model.transfer.network import Guess, Transfer

from . import names
from .corpus import Columns
from .pretrained import STORED, Pretrained
from .standardising import Standardised, standardise

ENOUGH = 0.5
"""The share of an output of the base that must rest on inputs which the city has."""
POLYGONS = "polygons"


@dataclass(frozen=True, eq=False)
class Match:
    base: Base
    pretrained: Pretrained
    """On the CPU, as are all tensors here but those of the next two."""
    transfer: Transfer
    regions: RegionState
    volumes: Columns
    share: float
    """Of the embedding."""
    shares: Tensor
    lost: Tensor
    """[T] each: the same of each target, and the variance of what the absent inputs would add."""
    inputs: list[InputMatch]
    lacking: list[str]


def inputs_of(city: City) -> list[str]:
    return [*([POLYGONS] if city.geography else []), *city.profiles]


def check_unseen(base: Base, city: City) -> None:
    footprint = Footprint.of(city)
    for other, theirs in zip(base.card.cities, base.footprints, strict=True):
        if sign := footprint.shares_with(theirs):
            raise EupasError(
                f"Cannot train {city.name} from this base, which learnt from {other.name}: {sign}. "
                f"Held-out scores would be false. Pretrain a base without {other.name}."
            )


def match(base: Base, city: City, counts: Counts, regions: RegionState) -> Match:
    pretrained = STORED.restore(base.weights, torch.device("cpu"))
    held = {names.key(n): n for other in base.card.cities for n in other.inputs}
    ours = {names.key(name) for name in inputs_of(city)}
    lacking = [name for key, name in held.items() if key not in ours]
    if not (fitted := standardise(city, counts, regions, frozenset(pretrained.features))):
        raise _too_little(city, 0, [], lacking)
    features = Columns.matched(fitted.features, pretrained.features)
    volumes = Columns.matched(fitted.volumes, pretrained.volumes)
    absent = torch.cat([features.absent, volumes.absent])
    lost, whole = pretrained.variances(absent), pretrained.variances(torch.ones_like(absent)) + 1e-9
    t = len(base.card.targets)
    share = max(0.0, 1 - float(lost[t:].sum() / whole[t:].sum()))
    inputs = _input_matches(city, fitted, pretrained)
    if share < ENOUGH or not {*fitted.features} & {*pretrained.features} - {AREA}:
        raise _too_little(city, share, inputs, lacking)
    transfer = _transfer(city, base, pretrained, fitted, (features, volumes), counts)
    shares = (1 - lost[:t] / whole[:t]).clamp(0, 1)
    return Match(
        base,
        pretrained,
        transfer,
        fitted.regions,
        volumes,
        share,
        shares,
        lost[:t],
        inputs,
        lacking,
    )


def _transfer(
    city: City,
    base: Base,
    pretrained: Pretrained,
    fitted: Standardised,
    columns: tuple[Columns, Columns],
    counts: Counts,
) -> Transfer:
    network, own, (features, volumes) = pretrained.network, fitted.standardiser, columns
    network = replace(
        network,
        to_hidden=features.narrowed(network.to_hidden),
        slopes=volumes.narrowed(network.slopes),
    )
    network = mapped(lambda x: x.to(counts.pairs.device), network)
    scale = volumes.narrowed(1 / pretrained.volume_spread)
    own = replace(own, volumes=replace(own.volumes, scale=scale.to(network.bias)))
    guesses = network(*own(Inputs(counts, fitted.regions)))[0]
    known = {
        names.key(name): Guess(
            column, pretrained.variations[column].to(guesses.device), name in pretrained.tested
        )
        for column, name in enumerate(base.card.targets)
    }
    shared = {name: known[names.key(name)] for name in city.targets if names.key(name) in known}
    return Transfer(own, network, guesses.mean(0), shared)


def _input_matches(city: City, fitted: Standardised, pretrained: Pretrained) -> list[InputMatch]:
    recipe, found = fitted.standardiser.inputs, []
    chosen: dict[str, Choice | None] = {ATTRIBUTES: recipe.attributes, **recipe.categories}
    marks = {POLYGONS: AREA, TRIPS: "departures", **recipe.totals}
    for name in inputs_of(city):
        listed = city.profiles[name].categories if name in city.profiles and name != TRIPS else ()
        choice = chosen.get(name)
        used = [listed[column] for column in sorted(choice.columns.tolist())] if choice else []
        matched = bool(used) or marks.get(name) in pretrained.features
        found.append(
            InputMatch(
                input=name, matched=matched, categories=used, unmatched=len(listed) - len(used)
            )
        )
    return found


def _too_little(
    city: City, share: float, inputs: list[InputMatch], lacking: list[str]
) -> EupasError:
    matched = words.listed([each.input for each in inputs if each.matched])
    found = (
        f" Only its {matched} matched" if matched else " None of its counts or attributes matched"
    )
    found += f", which is {share:.0%} of what the base relies on." if matched and share else "."
    more = f" The base also has {words.listed(lacking)}." if lacking else ""
    return EupasError(
        f"Too little of {city.name} matches the base to carry anything over.{found}{more} Tables, "
        "categories and attributes match by name, and numbered ones never do. Add or rename "
        "inputs, or train without a base."
    )
