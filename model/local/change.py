"""The answers that changed counts move. A large city computes only those."""

from dataclasses import dataclass

import torch
from torch import Tensor

from ..data.city import TRIPS
from ..data.counts import Counts
from ..heads.distribution import Distribution
from ..predictor import Answer, Predictor
from .excerpt import CountIndex, extended
from .patch import Patch, whole_features

REACHED = 1_024
"""Regions that are computed again, or more for a change to many."""
_FELT = 1e-4
"""A smaller change in the mean log volume at the other ends of a region's trips is let pass."""


@dataclass(frozen=True)
class Change:
    rows: Tensor
    before: Distribution
    after: Distribution


def change_from(predictor: Predictor, counts: Counts, target: str) -> Change:
    """`counts` are the city's own with other values, and with any new pairs last."""
    # A patch needs a region even if nothing has changed, and any will do.
    if found := _patched(predictor, counts, counts.pairs.new_zeros(1)):
        patch, features = found
        rows, after = patch.rows, patch(features, target)
        before = predictor.answer(patch.clean, rows, [target])
    else:
        rows = torch.arange(counts.regions).to(counts.pairs)
        before, after = predictor.clean, predictor(counts, targets=[target])
    return Change(rows, before.of(target), after.of(target))


def region_answer(predictor: Predictor, counts: Counts, row: int, target: str) -> Answer:
    """One region's answer on such counts, with a gradient for each of its own."""
    first = counts.pairs.new_tensor([row])
    if found := _patched(predictor, counts, first):
        patch, features = found
        return patch(features, target, answered=1)
    return predictor.region(counts, row, target)


def _patched(
    predictor: Predictor, counts: Counts, first: Tensor
) -> tuple[Patch, dict[str, Tensor]] | None:
    """With the changed regions' features. None where the whole city is as quick."""
    if not predictor.works_in_parts:
        return None
    clean, weights = predictor.clean_pass, predictor.weights
    changed = extended(first, _changed_rows(clean.index, counts))
    if (size := max(REACHED, 2 * len(changed))) > counts.regions / 2:
        return None
    excerpt = clean.index.excerpt(counts, changed)
    features = whole_features(predictor, excerpt)
    profiles = weights.relations.profiles(excerpt, predictor.regions.at(excerpt.rows))
    neighbours = {
        name: relation.with_profiles(changed, profiles[name][: len(changed)])
        for name, relation in clean.neighbours.items()
    }
    joined = weights.encoder.architecture.joined
    moved = joined(features) - joined({name: x[changed] for name, x in clean.features.items()})
    sources = moved.new_zeros(len(clean.graphs.relations), counts.regions)
    for k, relation in enumerate(neighbours.values()):
        sources[k] = relation.upheaval()
    sources /= clean.graphs.degrees.view_as(sources)
    sources[:, changed] += moved.detach().norm(dim=1)
    return Patch.of(predictor, extended(changed, clean.reach(sources, size)), neighbours), features


@torch.no_grad()
def _changed_rows(index: CountIndex, counts: Counts) -> Tensor:
    """The regions whose features differ from the city's own."""
    clean = index.counts
    rows = [
        (x != clean.values[name]).nonzero()[:, 0]
        for name, x in counts.values.items()
        if name != TRIPS and x is not clean.values[name]
    ]
    if TRIPS in counts.values and counts.trips is not clean.trips:
        rows += _moved_by_trips(index, counts)
    return torch.cat([counts.pairs.new_empty(0), *rows])


def _moved_by_trips(index: CountIndex, counts: Counts) -> list[Tensor]:
    """The ends of the changed pairs, and the regions that travel much to or from those."""
    clean, held = index.counts, len(index.counts.trips)
    old = (counts.trips[:held] != clean.trips).nonzero()[:, 0]
    chosen = torch.cat([old, torch.arange(held, len(counts.trips)).to(old)])
    added = torch.cat([counts.trips[old] - clean.trips[old], counts.trips[held:]])
    change = Counts(counts.regions, counts.pairs[:, chosen], {TRIPS: added}, None)
    growth = (change.profile(TRIPS) / (index.ends + 1)).clamp(min=-0.99).log1p().abs()
    ends = torch.unique(change.pairs)
    near = index.pairs_of(ends)
    beside = Counts(counts.regions, clean.pairs[:, near], {}, None)
    felt = [
        beside.by_end(clean.trips[near] * growth[beside.pairs[1 - end], 1 - end], end)
        / (index.ends[:, end] + 1)
        for end in (0, 1)
    ]
    return [ends, (torch.maximum(*felt) > _FELT).nonzero()[:, 0]]
