"""The cross-fitted prediction heads: a Gaussian process for each target and fold."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor
from torch.utils.checkpoint import checkpoint

from .distribution import Distribution
from .kernels import Kernel
from .warp import Warp

_BLOCK = 2048
"""Regions whose kernels are held at once."""


@dataclass(frozen=True, eq=False)
class TargetHeads:
    """H heads over S support regions.

    A head's mean is the sum over support s of `(1 + sum over m of weight[m] k_m(x, s)) alpha[s]`.
    """

    weights: dict[str, Tensor]
    """[H] for each kernel."""
    alpha: Tensor
    """[H, S]."""
    margin: Tensor
    """[H], half the width of the 90% interval, on the warped scale."""
    warp: Warp
    """[H] in each field."""


@dataclass(frozen=True, eq=False)
class Heads:
    kernels: dict[str, Kernel]
    support: dict[str, Tensor]
    """[S, F], each kernel's inputs at the support regions."""
    targets: dict[str, TargetHeads]

    def __call__(
        self, features: Mapping[str, Tensor], assignment: Mapping[str, Tensor]
    ) -> Distribution:
        """A column for each target. `assignment` names the head that answers for each region."""
        if not self.targets:
            empty = next(iter(features.values()))[:, :0]
            return Distribution(empty, empty, Warp(*[empty] * 6))
        own, first = [], 0
        for name, target in self.targets.items():
            own.append(assignment[name] + first)
            first += len(target.alpha)
        head, every = torch.stack(own, 1), self._every
        means = sum(self._term(name, features) for name in self.kernels) + every.alpha.sum(1)
        return Distribution(means.gather(1, head), every.margin[head], every.warp[head])

    @cached_property
    def _every(self) -> TargetHeads:
        """All targets' heads as one batch."""
        targets = self.targets.values()
        return TargetHeads(
            {name: torch.cat([t.weights[name] for t in targets]) for name in self.kernels},
            torch.cat([t.alpha for t in targets]),
            torch.cat([t.margin for t in targets]),
            Warp.joined([t.warp for t in targets]),
        )

    def _term(self, name: str, features: Mapping[str, Tensor]) -> Tensor:
        kernel, support = self.kernels[name], self.support[name]
        x, coefficients = kernel.inputs(features), self._every.alpha.T * self._every.weights[name]
        if kernel.shape == "linear":
            return x @ (support.T @ coefficients)

        def term(block: Tensor) -> Tensor:
            return kernel(block, support) @ coefficients

        if len(x) <= _BLOCK:
            return term(x)
        blocks = torch.split(x, _BLOCK)
        return torch.cat([checkpoint(term, block, use_reentrant=False) for block in blocks])
