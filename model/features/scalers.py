"""The scales that counts are put on, and their standardisation."""

from dataclasses import dataclass
from typing import Literal, Self

import torch
from torch import Tensor

from ..interval import rising

_SLACK = 0.15
"""Of a column's span."""


@rising
def thinned(counts: Tensor, thin: float) -> Tensor:
    """Counts well under `thin` shrink to almost nothing, and those well over it stay.

    The slope at zero is small but not zero, so that a gradient still shows what a record would do.
    """
    return counts - counts * 0.99 / (1 + (counts / thin).square()) if thin else counts


@dataclass(frozen=True)
class Transform:
    """Each keeps zero at zero, with a finite slope there."""

    kind: Literal["root", "log", "same"]
    offset: float
    thin: float = 0.0

    @rising
    def __call__(self, counts: Tensor) -> Tensor:
        counts = thinned(counts, self.thin)
        if self.kind == "root":
            return (counts + self.offset).sqrt() - torch.tensor(self.offset).sqrt()
        return (counts / self.offset).log1p() if self.kind == "log" else counts


@dataclass(frozen=True, eq=False)
class Bounds:
    """Past them a feature grows only by its logarithm, so that one airport cannot rule a city."""

    low: Tensor
    high: Tensor
    slack: Tensor

    @classmethod
    def fit(cls, x: Tensor, by_column: bool) -> Self:
        """A little beyond the range that is left without each column's few extremes."""
        extremes = 2 if len(x) < 200 else 3
        low, high = (x.topk(extremes, 0, largest).values[-1] for largest in (False, True))
        span = (high - low).where(high > low, x.amax(0) - x.amin(0))
        # Among columns of one unit, a rare category's short span is no measure of what is far.
        slack = _SLACK * (span if by_column else span.maximum(span.mean())) + 1e-6
        return cls(low - slack, high + slack, slack)

    @rising
    def __call__(self, x: Tensor) -> Tensor:
        inside = x.clamp(self.low, self.high)
        return inside + self.slack * ((x - inside) / self.slack).asinh()


@dataclass(frozen=True, eq=False)
class Scaler:
    """Gives features [N, F] a mean of zero and a mean squared row norm of one."""

    mean: Tensor
    scale: Tensor
    bounds: Bounds | None

    @classmethod
    def fit(cls, x: Tensor, by_column: bool = False, bounded: bool = False) -> Self:
        bounds = Bounds.fit(x, by_column) if bounded else None
        x = bounds(x) if bounds else x
        mean = x.mean(0)
        variance = (x - mean).square().mean(0)
        spread = (variance * x.shape[1] if by_column else variance.sum()).sqrt()
        # What is constant up to rounding holds no information, and must not be magnified.
        return cls(mean, (1 / spread).where(spread > 1e-4, 0), bounds)

    def __call__(self, x: Tensor) -> Tensor:
        return ((self.bounds(x) if self.bounds else x) - self.mean) * self.scale
