"""What a head answers: a distribution, from which the point and the interval are taken."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from torch import Tensor

from .warp import Warp


@dataclass(frozen=True, eq=False)
class Distribution:
    """Symmetric on the warped scale. Every field is [N, T]."""

    centre: Tensor
    margin: Tensor
    """Half the width of the 90% interval."""
    warp: Warp

    @cached_property
    def median(self) -> Tensor:
        return self.warp.inverse(self.centre)

    def interval(self) -> tuple[Tensor, Tensor]:
        middle = self.warp.forward(self.median)
        lower, upper = (self.warp.inverse(middle + side * self.margin) for side in (-1, 1))
        return lower.minimum(self.median), upper.maximum(self.median)

    def detach(self) -> Self:
        return replace(self, centre=self.centre.detach())
