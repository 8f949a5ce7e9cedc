"""The scale on which a head models its target."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

POWER = 0.3
_SHIFT = 0.001
"""Of the mean. It keeps the slope finite at zero."""


@dataclass(frozen=True)
class Warp:
    """A standardised power of the target. Fields broadcast against the values.

    Past the largest value seen it continues as a straight line, so that a region unlike any
    other gets a large prediction but not an explosive one.
    """

    power: Tensor
    """1 for a target with negative values."""
    shift: Tensor
    top: Tensor
    floor: Tensor
    mean: Tensor
    spread: Tensor

    @classmethod
    def fit(cls, y: Tensor, train: Tensor, curved: bool) -> Self:
        """One warp [H, 1] for each row of the mask `train` [H, n], from those values of y [n]."""
        seen = y.where(train, torch.nan)
        signed = (seen < 0).any(1, keepdim=True)
        zero = seen.new_zeros(signed.shape)
        power = (zero + (POWER if curved else 1)).masked_fill(signed, 1)
        shift = _SHIFT * seen.abs().nanmean(1, keepdim=True) + 1e-30
        # Among rare counts, 0 must not lie much further from 1 than 1 does from 2.
        least = seen.where(seen > 0, torch.inf).amin(1, keepdim=True).nan_to_num(posinf=0)
        shift = shift + (seen == 0).any(1, keepdim=True) * least / 2
        top = seen.nan_to_num(0).amax(1, keepdim=True).clamp(min=0)
        floor = zero.masked_fill(signed, -torch.inf)
        t = cls(power, shift, top, floor, zero, zero + 1).forward(seen)
        mean = t.nanmean(1, keepdim=True)
        spread = (t - mean).square().nanmean(1, keepdim=True).sqrt()
        return cls(power, shift, top, floor, mean, spread.clamp(min=1e-9))

    @classmethod
    def joined(cls, warps: Sequence[Self]) -> Self:
        return cls(*map(torch.cat, zip(*(vars(warp).values() for warp in warps), strict=True)))

    def __getitem__(self, index: Tensor | tuple[slice, int]) -> Self:
        return type(self)(*(field[index] for field in vars(self).values()))

    def forward(self, y: Tensor) -> Tensor:
        u = (y + self.shift) / (self.top + self.shift)
        return (_bend(u, self.power) - self.mean) / self.spread

    def inverse(self, t: Tensor) -> Tensor:
        u = _bend(t * self.spread + self.mean, 1 / self.power)
        return (u * (self.top + self.shift) - self.shift).maximum(self.floor)


def _bend(u: Tensor, power: Tensor) -> Tensor:
    """u ** power on [0, 1], and its tangent beyond 1. A power of 1 leaves any u as it is."""
    return u.where(power == 1, u.clamp(1e-12, 1) ** power + power * (u - 1).relu())
