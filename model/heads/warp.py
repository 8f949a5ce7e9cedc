"""The scale on which a head models its target."""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

from ..data.city import TargetKind

POWER = 0.2
_SHIFT = 0.001
"""Of the mean. It keeps the slope finite at zero."""
_STRAY = 0.02
"""Counts whose negative part is a smaller share of their size hold withdrawals, not a sign."""


@dataclass(frozen=True)
class Warp:
    """A standardised power of the target's distance from a floor or, mirrored, from a ceiling.

    Past the largest distance seen it continues as a straight line, so that a region unlike any
    other gets a large prediction but not an explosive one. Fields broadcast against the values.
    """

    power: Tensor
    origin: Tensor
    """Just outside the range, where the power is steepest."""
    span: Tensor
    """From there to the furthest value seen, times any headroom. Negative from a ceiling."""
    floor: Tensor
    ceiling: Tensor
    mean: Tensor
    spread: Tensor

    @classmethod
    def fit(cls, y: Tensor, kind: TargetKind, curved: bool, headroom: float = 1) -> Self:
        """From one head's training values [n].

        Values that crowd towards an end of their range get a power from that end, and all others
        a straight line.
        """
        floor, ceiling = kind.range or (0.0 if _is_unsigned(y, kind) else -torch.inf, torch.inf)
        y = y.clamp(floor, ceiling)
        skew = float((y - y.mean()).pow(3).mean() / y.std().pow(3).clamp(min=1e-300))
        mirrored = skew < -0.5
        end, side = (ceiling, -1) if mirrored else (floor, 1)
        curved = curved and abs(end) < torch.inf
        end, side = (end, side) if curved else (float(y.min()), 1)
        distance = side * (y - end)
        # Among rare counts, 0 must not lie much further from 1 than 1 does from 2.
        least = distance.where(distance > 0, torch.inf).amin().nan_to_num(posinf=0)
        shift = _SHIFT * distance.mean() + (distance == 0).any() * least / 2
        shift = shift.where(shift > 0, 1)
        origin, span = end - side * shift, side * headroom * (distance.max() + shift)
        power, low, high, zero = y.new_tensor([POWER if curved else 1, floor, ceiling, 0])
        t = cls(power, origin, span, low, high, zero, zero + side).forward(y)
        spread = t.std(correction=0).clamp(min=1e-9)
        return cls(power, origin, span, low, high, side * t.mean(), side * spread)

    def forward(self, y: Tensor) -> Tensor:
        u = (self.clamp(y) - self.origin) / self.span
        return (_bend(u, self.power) - self.mean) / self.spread

    def inverse(self, t: Tensor) -> Tensor:
        """Not yet clamped to the range."""
        return _bend(t * self.spread + self.mean, 1 / self.power) * self.span + self.origin

    @property
    def variation(self) -> Tensor:
        """The spread over the mean on a curved scale. It has no unit. Negative if mirrored."""
        return (self.spread / self.mean).where(self.power < 1, torch.nan)

    def clamp(self, y: Tensor) -> Tensor:
        return y.clamp(self.floor, self.ceiling)


def _is_unsigned(y: Tensor, kind: TargetKind) -> bool:
    counted = kind.adds_up is not False and y.equal(y.round())
    return bool((-y).relu().sum() <= counted * _STRAY * y.abs().sum())


def _bend(u: Tensor, power: Tensor) -> Tensor:
    """u ** power on [0, 1], and its tangent beyond 1. A power of 1 leaves any u as it is."""
    return u.where(power == 1, u.clamp(1e-12, 1) ** power + power * (u - 1).relu())
