"""One region's answer as its own counts vary, and its trips with any other region."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self, TypeVar

import torch
from torch import Tensor

from ..data.city import TRIPS
from ..data.counts import Counts
from ..heads.distribution import Distribution
from ..predictor import Predictor
from .excerpt import extended
from .patch import Patch, whole_features

C = TypeVar("C", bound=Counts)

NEAR = 256
"""Regions whose embeddings are computed again."""
SAMPLE = 2_048
"""About so many regions stand for all those with which it has no trips."""


@dataclass(frozen=True, eq=False)
class Focus:
    """The neighbours in the graphs are held fixed."""

    counts: Counts
    """The city's or an excerpt, with a pair each way between the region and every other there."""
    rows: Tensor
    """The city's row for each region of `counts`."""
    region: int
    """Its place in `counts`."""
    answer: Callable[[Counts], Distribution]
    """For the region alone."""

    @classmethod
    def on(cls, predictor: Predictor, row: int, target: str) -> Self:
        counts = predictor.counts
        if predictor.works_in_parts and counts.regions > 2 * NEAR:
            return cls._in_part(predictor, counts.pairs.new_tensor([row]), target)
        graphs = predictor.graphs(counts)
        everyone = torch.arange(counts.regions).to(counts.pairs)
        return cls(
            _opened(counts, row),
            everyone,
            row,
            lambda counts: predictor.region(counts, row, target, graphs).of(target),
        )

    @classmethod
    def _in_part(cls, predictor: Predictor, region: Tensor, target: str) -> Self:
        clean, city = predictor.clean_pass, predictor.counts
        source = clean.fusion.new_zeros(len(clean.graphs.relations), city.regions)
        near = clean.reach(source.index_fill(1, region, 1), NEAR)
        partners = city.pairs[:, clean.index.pairs_of(region)].flatten()
        whole = extended(region, near[torch.isin(near, partners)])
        if TRIPS in city.values:
            chance = _chances(clean.index.ends.sum(1), torch.cat([region, partners]))
            sample = _sampled(chance, clean.by_likeness)
            excerpt = _opened(clean.index.excerpt(city, whole, sample), 0)
            stands_for = chance.new_zeros(city.regions).index_put((sample,), 1 / chance[sample])
            other_end = excerpt.rows[excerpt.pairs.amax(0)]
            repeats = stands_for[other_end].where((excerpt.pairs == 0).any(0), 1)
            excerpt = replace(excerpt, repeats=repeats.float())
        else:
            excerpt = clean.index.excerpt(city, whole)
        patch = Patch.of(predictor, extended(whole, near), clean.neighbours)

        def answer(counts: Counts) -> Distribution:
            changed = replace(excerpt, values=counts.values)
            return patch(whole_features(predictor, changed), target, answered=1).of(target)

        return cls(excerpt, excerpt.rows, 0, answer)


def _opened(counts: C, row: int) -> C:
    if TRIPS not in counts.values:
        return counts
    everyone, region = torch.arange(counts.regions), torch.full((counts.regions,), row)
    return counts.with_pairs(torch.cat([region, everyone]), torch.cat([everyone, region]))


def _chances(volume: Tensor, partners: Tensor) -> Tensor:
    """[N], of being sampled. They go with a region's trips, and its own partners are certain."""
    chance = (volume.double() * (SAMPLE / volume.sum())).clamp(max=1)
    return chance.index_fill(0, partners, 1)


def _sampled(chance: Tensor, order: Tensor) -> Tensor:
    """Systematically, so that every part of the order gets its share."""
    steps = (chance[order].cumsum(0) + 0.5).floor().diff(prepend=chance.new_zeros(1))
    return order[(steps > 0) | (chance[order] == 1)]
