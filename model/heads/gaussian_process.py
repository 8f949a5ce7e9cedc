"""The cross-fitted prediction heads: a Gaussian process for each target and fold."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor
from torch.utils.checkpoint import checkpoint

from ..data.regions import TargetRegions
from ..tensors import combined, mapped
from .distribution import Calibration, Distribution
from .kernels import Kernel
from .warp import Warp

BLOCK = 2048
"""Regions whose kernels are held at once."""


@dataclass(frozen=True, eq=False)
class Head:
    """One head over S support regions or, with a further first axis in every field, several.

    Its mean is the sum over support s of `(1 + sum over m of weights[m] k_m(x, s)) alpha[s]`.
    """

    weights: dict[str, Tensor]
    """By kernel."""
    alpha: Tensor
    """[S]."""
    limits: Tensor
    """[2], the least and the most that it answers, on the warped scale."""
    ranges: dict[str, Tensor]
    """[2, F] for some feature groups: the least and the most among its training regions."""
    warp: Warp
    calibration: Calibration


@dataclass(frozen=True, eq=False)
class Heads:
    kernels: dict[str, Kernel]
    support: dict[str, Tensor]
    """[S, F], each kernel's inputs at the support regions."""
    targets: dict[str, Head]
    """The heads of each target's folds."""

    def __call__(
        self, features: Mapping[str, Tensor], regions: Mapping[str, TargetRegions]
    ) -> Distribution:
        """A column for each target."""
        if not self.targets:
            none = next(iter(features.values()))[:, :0]
            return Distribution(none, none, none, Warp(*[none] * 7), Calibration(*[none] * 4))
        own, first = [], 0
        for name, heads in self.targets.items():
            own.append(regions[name].head + first)
            first += len(heads.alpha)
        head, every = torch.stack(own, 1), self._every
        means = sum(self._term(name, features) for name in self.kernels) + every.alpha.sum(1)
        return Distribution(
            means.gather(1, head).clamp(*every.limits[head].unbind(-1)),
            torch.stack([regions[name].variance for name in self.targets], 1),
            torch.stack([self._excess(features, column) for column in own], 1),
            mapped(lambda x: x[head], every.warp),
            mapped(lambda x: x[head], every.calibration),
        )

    @cached_property
    def _every(self) -> Head:
        """All targets' heads as one batch."""
        return combined(torch.cat, list(self.targets.values()))

    def _term(self, name: str, features: Mapping[str, Tensor]) -> Tensor:
        kernel, support = self.kernels[name], self.support[name]
        x, coefficients = kernel.inputs(features), self._every.alpha.T * self._every.weights[name]
        if kernel.shape == "linear":
            return x @ (support.T @ coefficients)

        def term(block: Tensor) -> Tensor:
            return kernel(block, support) @ coefficients

        if len(x) <= BLOCK:
            return term(x)
        blocks = torch.split(x, BLOCK)
        return torch.cat([checkpoint(term, block, use_reentrant=False) for block in blocks])

    @torch.no_grad()
    def _excess(self, features: Mapping[str, Tensor], head: Tensor) -> Tensor:
        """[N], the distance to the range, in the group that lies furthest outside it."""
        excess = torch.zeros_like(head, dtype=torch.float64)
        for name, ranges in self._every.ranges.items():
            x = features[name]
            excess = excess.maximum((x - x.clamp(*ranges[head].unbind(1))).norm(dim=1))
        return excess
