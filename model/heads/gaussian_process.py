"""The cross-fitted prediction heads: a Gaussian process for each target and fold."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial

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

    Its mean is the prior's, plus the sum over support s of
    `(1 + sum over m of weights[m] k_m(x, s)) alpha[s]`.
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
    prior: dict[str, Tensor] = field(default_factory=dict)
    """[F] for some feature groups: the slopes of the mean before any value is seen."""


def prior_mean(prior: Mapping[str, Tensor], features: Mapping[str, Tensor]) -> Tensor:
    """[N], or [N, H] for several heads."""
    zero = next(iter(features.values())).new_zeros((), dtype=torch.float64)
    return sum((features[name].double() @ x.t() for name, x in prior.items()), zero)


@dataclass(frozen=True, eq=False)
class Heads:
    kernels: dict[str, Kernel]
    support: dict[str, Tensor]
    """[S, F], each kernel's inputs at the support regions."""
    targets: dict[str, Head]
    """The heads of each target's folds."""
    penalties: dict[str, Tensor] = field(default_factory=dict)
    """The noise that each of those assumed. Format 1 did not keep it."""

    def __call__(
        self, features: Mapping[str, Tensor], regions: Mapping[str, TargetRegions]
    ) -> Distribution:
        """A column for each target in `regions`."""
        if not regions:
            none = next(iter(features.values()))[:, :0]
            return Distribution(none, none, none, Warp(*[none] * 7), Calibration(*[none] * 4))
        chosen = [(self.targets[name], state.head) for name, state in regions.items()]
        terms = [self._terms(name, features, [h for h, _ in chosen]) for name in self.kernels]
        columns = []
        for (heads, head), state, parts in zip(
            chosen, regions.values(), zip(*terms, strict=True), strict=True
        ):
            constant = heads.alpha.sum(1) + prior_mean(heads.prior, features)
            mean = (torch.stack(parts).sum(0) + constant).gather(1, head[:, None])[:, 0]
            own = partial(torch.index_select, dim=0, index=head)
            columns.append(
                Distribution(
                    mean.clamp(*heads.limits[head].unbind(1)),
                    state.variance,
                    _excess(features, heads, head),
                    mapped(own, heads.warp),
                    mapped(own, heads.calibration),
                )
            )
        return combined(lambda tensors: torch.stack(tensors, 1), columns)

    def _terms(self, name: str, features: Mapping[str, Tensor], heads: list[Head]) -> list[Tensor]:
        """[N, H] for each target. Each has its own product, so that none rounds by the others."""
        kernel, support = self.kernels[name], self.support[name]
        x, coefficients = kernel.inputs(features), [h.alpha.T * h.weights[name] for h in heads]
        if kernel.shape == "linear":
            return [x @ (support.T @ c) for c in coefficients]

        def terms(block: Tensor) -> list[Tensor]:
            similarity = kernel(block, support)
            return [similarity @ c for c in coefficients]

        if len(x) <= BLOCK:
            return terms(x)
        blocks = [checkpoint(terms, block, use_reentrant=False) for block in torch.split(x, BLOCK)]
        return [torch.cat(parts) for parts in zip(*blocks, strict=True)]


@torch.no_grad()
def _excess(features: Mapping[str, Tensor], heads: Head, head: Tensor) -> Tensor:
    """[N], the distance to the range, in the group that lies furthest outside it."""
    excess = torch.zeros_like(head, dtype=torch.float64)
    for name, ranges in heads.ranges.items():
        x = features[name]
        excess = excess.maximum((x - x.clamp(*ranges[head].unbind(1))).norm(dim=1))
    return excess
