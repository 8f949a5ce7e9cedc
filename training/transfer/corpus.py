"""The cities of a base, with their columns lined up by name. Their samples stay on disk."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import torch
from cachetools import LRUCache
from scipy.sparse.csgraph import connected_components
from torch import Tensor

from eupas.model.data.city import TargetKind
from eupas.model.data.footprint import Footprint
from eupas.model.errors import EupasError
from eupas.model.heads.warp import Warp
from eupas.model.schemas.transfer import BaseCity
from eupas.model.tensors import combined

from .names import key
from .samples import Sample

MAX_FEATURES, MAX_VOLUMES, MAX_TARGETS = 1_024, 128, 500
"""Past the first two, those that the most cities have are kept."""
KEPT_VALUES = 256
"""Of each city and target, for its scale and its intervals. So no large city rules them."""
_OPEN_SAMPLES = 16


@dataclass(frozen=True, eq=False)
class Member:
    """What stays in memory of a city."""

    card: BaseCity
    kinds: dict[str, TargetKind]
    footprint: Footprint
    sample: Callable[[], Sample]


@dataclass(frozen=True, eq=False)
class Columns:
    """Where a city's columns lie among the base's."""

    ours: Tensor
    theirs: Tensor
    widths: tuple[int, int]

    @classmethod
    def matched(cls, ours: Sequence[str], theirs: Sequence[str]) -> "Columns":
        places = {name: column for column, name in enumerate(theirs)}
        pairs = [(column, places[name]) for column, name in enumerate(ours) if name in places]
        left, right = torch.tensor(pairs, dtype=torch.long).view(-1, 2).T
        return cls(left, right, (len(ours), len(theirs)))

    @property
    def absent(self) -> Tensor:
        """One for each of the base's columns that the city lacks, and zero for the others."""
        return self.widened(torch.zeros(self.widths[0]), 1)

    def widened(self, x: Tensor, absent: float = 0.0) -> Tensor:
        """From the city's columns to the base's."""
        wide = x.new_full((*x.shape[:-1], self.widths[1]), absent)
        wide[..., self.theirs] = x[..., self.ours]
        return wide

    def narrowed(self, x: Tensor) -> Tensor:
        """From a row for each of the base's columns to one for each of the city's, or zeros."""
        return x.new_zeros(self.widths[0], *x.shape[1:]).index_put((self.ours,), x[self.theirs])


@dataclass(frozen=True, eq=False)
class Aligned:
    sample: Sample
    features: Columns
    volumes: Columns
    targets: Columns

    def rows(self, rows: Tensor | slice = slice(None)) -> tuple[Tensor, Tensor, Tensor]:
        """Features, volumes and targets. An input that the city lacks is average everywhere."""
        s = self.sample
        x, v = self.features.widened(s.x[rows]), self.volumes.widened(s.v[rows])
        return x, v, self.targets.widened(s.y[rows], torch.nan)


class Corpus:
    def __init__(self, members: Sequence[Member]) -> None:
        self.members = members
        self.features = _commonest((m.sample().features for m in members), MAX_FEATURES)
        self.volumes = _commonest((m.sample().volumes for m in members), MAX_VOLUMES)
        self.kinds = _kinds(members)
        self._target_keys = [*map(key, self.kinds)]
        self._open = LRUCache[int, Aligned](_OPEN_SAMPLES)

    def __len__(self) -> int:
        return len(self.members)

    def __getitem__(self, city: int) -> Aligned:
        if city not in self._open:
            sample = self.members[city].sample()
            self._open[city] = Aligned(
                sample,
                Columns.matched(sample.features, self.features),
                Columns.matched(sample.volumes, self.volumes),
                Columns.matched([*map(key, sample.targets)], self._target_keys),
            )
        return self._open[city]

    @cached_property
    def places(self) -> Tensor:
        """[C], equal for cities that overlap, such as two years of one, to leave out together."""
        marks = [member.footprint for member in self.members]
        same = [
            [j < i and a.shares_with(b) is not None for j, b in enumerate(marks)]
            for i, a in enumerate(marks)
        ]
        return torch.tensor(connected_components(np.array(same), directed=False)[1]).long()

    @cached_property
    def volume_spread(self) -> Tensor:
        """[V], within the cities that have each."""
        cities = (self[c] for c in range(len(self)))
        variances = [a.volumes.widened(a.sample.v.square().mean(0), torch.nan) for a in cities]
        return (torch.stack(variances).nanmean(0) + 1e-2).sqrt()

    @cached_property
    def values(self) -> list[dict[int, Tensor]]:
        """For each target and each city that has it, a few of its known values."""
        found: list[dict[int, Tensor]] = [{} for _ in self.kinds]
        for city in range(len(self)):
            aligned = self[city]
            columns = aligned.targets.widened(aligned.sample.y, torch.nan).T
            for own, y in zip(found, columns, strict=True):
                if len(known := y[~y.isnan()]):
                    own[city] = known[:KEPT_VALUES].clone()
        return found

    @cached_property
    def warps(self) -> list[Warp]:
        """Each target's scale, on which it has unit spread within a city."""
        warps = []
        for kind, values in zip(self.kinds.values(), self.values, strict=True):
            warp = Warp.fit(torch.cat(list(values.values())), kind, curved=True)
            within = torch.stack([warp.forward(y).var(correction=0) for y in values.values()])
            warps.append(replace(warp, spread=warp.spread * (within.mean() + 1e-6).sqrt()))
        return warps

    @cached_property
    def warp(self) -> Warp:
        """All of them, for values [n, T]."""
        return combined(torch.stack, self.warps)


def _commonest(names: Iterable[Sequence[str]], most: int) -> tuple[str, ...]:
    counts = Counter(name for own in names for name in own)
    return tuple(name for name, _ in counts.most_common(most))


def _kinds(members: Sequence[Member]) -> dict[str, TargetKind]:
    """Under the first city's spelling of each name."""
    found: dict[str, list[tuple[str, str, TargetKind]]] = {}
    for member in members:
        spelt: dict[str, str] = {}
        for name, kind in member.kinds.items():
            if (first := spelt.setdefault(key(name), name)) != name:
                raise EupasError(
                    f"{member.card.name} has the targets {first!r} and {name!r}, which a base "
                    "cannot tell apart. Rename one."
                )
            found.setdefault(key(name), []).append((name, member.card.name, kind))
    if len(found) > MAX_TARGETS:
        raise EupasError(
            f"These cities have {len(found):,} different targets, and a base takes {MAX_TARGETS}."
        )
    return {own[0][0]: _merged(own) for own in found.values()}


def _merged(own: Sequence[tuple[str, str, TargetKind]]) -> TargetKind:
    stated = {kind.adds_up: city for _, city, kind in own if kind.adds_up is not None}
    if len(stated) > 1:
        raise EupasError(
            f"Target {own[0][0]!r} adds up in {stated[True]} and not in {stated[False]}, so it is "
            "not the same thing in both. Rename one, or give both the same `adds_up`."
        )
    ranges = [kind.range for _, _, kind in own if kind.range]
    ends = [end for pair in ranges for end in pair]
    shared = (min(ends), max(ends)) if len(ranges) == len(own) else None
    return TargetKind(next(iter(stated), None), shared)
