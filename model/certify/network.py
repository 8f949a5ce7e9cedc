"""Ranges through a layer of ReLUs, as in Fast-Lin (Weng et al., 2018).

Plain intervals would let each hidden unit pick its own worst input. Here each is a straight line
plus a bounded error, so that what the units cancel in each other stays cancelled.
"""

from dataclasses import dataclass, replace

import torch
from torch import Tensor

from ..interval import Interval

_BLOCK = 1_024


@dataclass(frozen=True, eq=False)
class Layer:
    """`slopes * (x @ weights) + rest`. Any operation that it lacks raises."""

    x: Interval
    """[N, F]."""
    weights: Tensor
    """[F, H]."""
    slopes: Tensor
    rest: Interval
    """[N, H] each."""

    def __add__(self, bias: Tensor) -> "Layer":
        return replace(self, rest=self.rest + bias)

    def relu(self) -> "Layer":
        z = (self.x @ self.weights) * self.slopes + self.rest
        above, below = z.high.relu(), (-z.low).relu()
        slope = above / (above + below).clamp(min=1e-30)
        error = Interval(torch.zeros_like(slope), slope * below)
        return replace(self, slopes=self.slopes * slope, rest=self.rest * slope + error)

    def __matmul__(self, matrix: Tensor) -> Interval:
        middle, radius = (self.x.high + self.x.low) / 2, (self.x.high - self.x.low) / 2
        paths = self.weights.T[:, :, None] * matrix[:, None]
        blocks = zip(torch.split(self.slopes, _BLOCK), torch.split(radius, _BLOCK), strict=True)
        reach = torch.cat(
            [(torch.tensordot(s, paths, 1).abs() * r[:, :, None]).sum(1) for s, r in blocks]
        )
        centre = (middle @ self.weights * self.slopes) @ matrix
        return self.rest @ matrix + Interval(centre - reach, centre + reach)


@dataclass(frozen=True, eq=False)
class NetworkInput:
    """It stands in for the features [N, F] in the network's own code."""

    x: Interval

    def __matmul__(self, weights: Tensor) -> Layer:
        zeros = weights.new_zeros(len(self.x.low), weights.shape[1])
        return Layer(self.x, weights, zeros + 1, Interval.of(zeros))
