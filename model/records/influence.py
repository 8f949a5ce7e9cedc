"""What each record does to each region's centre, in closed form.

With its kernel weights and scale held, a head is linear in the warped values. Its expected values
are then shifted until they add up to the recorded ones, which is linear to first order.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from operator import itemgetter

import torch
from torch import Tensor

from ..heads.fitting import training_regions
from ..heads.solver import Basis, Ridge
from ..predictor import Predictor
from ..schemas.base import Progress, no_progress, reported
from ..tensors import mapped

_CELLS = 2**21
"""Regions times records that are held at once."""


@dataclass(frozen=True, eq=False)
class _Head:
    basis: Basis
    gain: Tensor
    """[S, n], from each record's warped value to the coefficients. Zero for those held out."""
    learnt: Tensor
    """[n], true for the records that it learnt from."""
    to_total: Tensor
    """[n], from each record's warped value to the sum of its training regions' expected values."""
    total_slope: Tensor
    """That sum's rise with a shift of every centre."""


class Influence:
    """Of one target's n records, `rows`, whose values are `y`."""

    def __init__(
        self,
        predictor: Predictor,
        target: str,
        values: Tensor,
        seed: int,
        progress: Progress = no_progress,
    ) -> None:
        self._features, self._heads = predictor.description, predictor.weights.heads
        self._target, self._head = target, predictor.regions.targets[target].head
        self.rows = training_regions(values, seed)
        self.y, self.clean = values[self.rows], predictor.clean.of(target)
        self._fitted = [
            self._fit(h) for h in reported(range(len(self._heads.penalties[target])), progress)
        ]

    def moves(self, regions: Tensor, changed: Tensor) -> Tensor:
        """[V, m, n]: each region's move as each record alone takes each of its values [V, n]."""
        found = changed.new_empty(len(changed), len(regions), len(self.rows))
        for h, head in enumerate(self._fitted):
            if not len(own := (self._head[regions] == h).nonzero()[:, 0]):
                continue
            warp = mapped(itemgetter(h), self._heads.targets[self._target].warp)
            step = (warp.forward(changed) - warp.forward(self.y)) * (changed != self.y)
            gained = (warp.clamp(changed) - warp.clamp(self.y)) * head.learnt
            shift = (gained - head.to_total * step) / head.total_slope
            weights = head.basis(self._features, regions[own]) @ head.gain
            found[:, own] = torch.addcmul(shift[:, None], weights, step[:, None])
        return found

    def blocks(self) -> list[Tensor]:
        return [*torch.split(self._head.argsort(stable=True), max(_CELLS // len(self.rows), 1))]

    def expected(self, regions: Tensor, moves: Tensor) -> Tensor:
        """The expected values of these regions, after moves that broadcast against them."""
        own = mapped(lambda x: x[regions], self.clean)
        limits = self._heads.targets[self._target].limits[self._head[regions]]
        return replace(own, centre=(own.centre + moves).clamp(*limits.unbind(-1))).mean

    @cached_property
    def slopes(self) -> Tensor:
        """[N], each expected value's rise with its centre."""
        step = 1e-3
        return (replace(self.clean, centre=self.clean.centre + step).mean - self.clean.mean) / step

    def _fit(self, h: int) -> _Head:
        heads = self._heads
        weights = torch.stack([heads.targets[self._target].weights[k][h] for k in heads.kernels])
        support = [heads.support[name] for name in heads.kernels]
        basis = Basis(list(heads.kernels.values()), support, weights)
        learnt = self._head[self.rows] != h
        phi = basis(self._features, self.rows) * learnt[:, None]
        gain = Ridge(phi, heads.penalties[self._target][h]).gain
        slopes = self.slopes[self.rows] * learnt
        # The shift is set on regions left out in turn, so a record's hold on itself does not count.
        own = (phi * gain.T).sum(1)
        left_out = slopes / (1 - own).clamp(min=1e-6)
        to_total = left_out @ phi @ gain - left_out * own
        return _Head(basis, gain, learnt, to_total, slopes.sum().clamp(min=1e-30))
