"""The cross-fitted prediction heads: a Gaussian process for each target and fold."""

from collections.abc import Mapping
from dataclasses import fields

import torch
from torch import Tensor
from torch.utils.checkpoint import checkpoint

from ..features.scalers import Frozen
from .kernels import Kernel, kernels_for
from .warp import Warp

_BLOCK = 2048
"""Regions whose kernels are held at once."""


class Heads(Frozen):
    """H heads over S support regions. `eupas.model.heads.fitting` fills the buffers.

    A head's mean is the sum over support s of `(1 + sum over m of weight[m] k_m(x, s)) alpha[s]`.
    """

    assignment: Tensor
    """[N, T], the head that answers for each region and target. It never saw that value."""
    weight: Tensor
    """[H, M]."""
    alpha: Tensor
    """[H, S]."""
    margin: Tensor
    """[H], half the width of the 90% interval, on the warped scale."""

    def __init__(self, kind: str) -> None:
        super().__init__()
        self.kind = kind

    def forward(self, features: Mapping[str, Tensor]) -> Tensor:
        """Predictions [N, T]."""
        return self._warp().inverse(self.means(features).gather(1, self.assignment))

    def means(self, features: Mapping[str, Tensor]) -> Tensor:
        """[N, H], every head's answer on the warped scale."""
        kernels = kernels_for(self.kind, features)
        means = sum(self._term(m, kernel, features) for m, kernel in enumerate(kernels))
        return means + self.alpha.sum(1)

    def interval(self, prediction: Tensor) -> tuple[Tensor, Tensor]:
        warp, margin = self._warp(), self.margin[self.assignment]
        middle = warp.forward(prediction.double())
        lower, upper = (warp.inverse(middle + side * margin).to(prediction) for side in (-1, 1))
        return lower.minimum(prediction), upper.maximum(prediction)

    def _term(self, m: int, kernel: Kernel, features: Mapping[str, Tensor]) -> Tensor:
        x, support = kernel.inputs(features), self.get_buffer(f"support_{m}")
        coefficients = self.alpha.T * self.weight[:, m]
        if kernel.shape == "linear":
            return x @ (support.T @ coefficients)

        def term(block: Tensor) -> Tensor:
            return kernel(block, support) @ coefficients

        if len(x) <= _BLOCK:
            return term(x)
        blocks = torch.split(x, _BLOCK)
        return torch.cat([checkpoint(term, block, use_reentrant=False) for block in blocks])

    def _warp(self) -> Warp:
        return Warp(*(self.get_buffer(f"warp_{f.name}")[self.assignment] for f in fields(Warp)))
