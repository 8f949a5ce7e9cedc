"""What a head answers: a distribution, from which the points and the interval are taken."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import torch
from torch import Tensor

from ..data.estimates import Estimates
from ..tensors import mapped
from .warp import Warp

_QUADRATURE = np.stack(np.polynomial.hermite_e.hermegauss(9)) / [[1], [np.sqrt(2 * np.pi)]]
"""Nodes and weights for the standard normal distribution."""

FAR = 1.0
"""A region is extrapolated past this distance from the known regions' range, in units of the
distance between a typical region and the average one."""


@dataclass(frozen=True, eq=False)
class Calibration:
    """What a head's errors showed on training regions that it was made to forget."""

    margin: Tensor
    """Half the 90% interval, in standard deviations."""
    shift: Tensor
    """It moves the centre so that the expected values add up to the recorded ones."""
    growth: Tensor
    pivot: Tensor
    """The variance goes with this power of the centre's height over the pivot."""

    def variance_factor(self, centre: Tensor) -> Tensor:
        return ((centre - self.pivot).relu() + 0.25) ** self.growth


@dataclass(frozen=True, eq=False)
class Distribution:
    """Normal on the warped scale. The fields broadcast, usually to [N, T]."""

    centre: Tensor
    variance: Tensor
    """Before the calibration's factor."""
    excess: Tensor
    """How far the region's inputs lie outside the range of those that the head learnt from."""
    warp: Warp
    calibration: Calibration

    @cached_property
    def median(self) -> Tensor:
        return self.warp.clamp(self.warp.inverse(self.centre))

    @cached_property
    def mean(self) -> Tensor:
        """The doubt of an extrapolation is left out: on a skewed scale it would only raise it."""
        return self.warp.clamp(self._moments(self._spread)[0])

    @cached_property
    def deviation(self) -> Tensor:
        """The standard deviation, in the target's units."""
        return self._moments(self._spread.hypot(self._doubt))[1]

    @property
    def extrapolated(self) -> Tensor:
        return self.excess > FAR

    @cached_property
    def interval(self) -> tuple[Tensor, Tensor]:
        """It holds the value nine times in ten, and always the median and the mean."""
        warp, middle = self.warp, self._middle
        margin = (self.calibration.margin * self._spread).hypot(1.645 * self._doubt)
        lower, upper = (warp.clamp(warp.inverse(middle + side * margin)) for side in (-1, 1))
        points = torch.stack([lower, self.median, self.mean, upper])
        return points.amin(0), points.amax(0)

    def mean_between(self, low: Tensor, high: Tensor) -> tuple[Tensor, Tensor]:
        """Limits on the mean for any centre between these. It need not rise with the centre."""
        ends = replace(self, centre=low), replace(self, centre=high)
        spreads = [end._spread for end in ends]
        least, most = (torch.stack([end._values(s) for s in spreads]) for end in ends)
        weights = self._nodes[1]
        return self.warp.clamp((weights * least.amin(0)).sum(0)), self.warp.clamp(
            (weights * most.amax(0)).sum(0)
        )

    def estimates(self) -> Estimates:
        figures = self.mean, self.median, *self.interval, self.deviation, self.extrapolated
        return Estimates(*(x.numpy(force=True) for x in figures))

    def column(self, column: int) -> Self:
        """One target's, with fields [N]."""
        return mapped(lambda x: x[:, column], self)

    def detach(self) -> Self:
        return replace(self, centre=self.centre.detach())

    @cached_property
    def _middle(self) -> Tensor:
        """The centre, within the target's range."""
        return self.warp.forward(self.median)

    @cached_property
    def _spread(self) -> Tensor:
        return (self.variance * self.calibration.variance_factor(self.centre) + 1e-30).sqrt()

    @property
    def _doubt(self) -> Tensor:
        """Far enough out, the value may be like any region's, or as far beyond the prediction."""
        return ((self.excess / FAR - 0.5) / 1.75).clamp(0, 1).square() * (
            1 + self.centre.square()
        ).sqrt()

    def _moments(self, spread: Tensor) -> tuple[Tensor, Tensor]:
        """By Gauss-Hermite quadrature.

        The tail beyond the range stays in, since for rare counts the normal distribution has
        the right moments and the wrong shape.
        """
        values, weights = self._values(spread), self._nodes[1]
        mean = (weights * values).sum(0)
        return mean, (weights * (values - mean).square()).sum(0).sqrt()

    def _values(self, spread: Tensor) -> Tensor:
        return self.warp.inverse(self._middle + self.calibration.shift + self._nodes[0] * spread)

    @property
    def _nodes(self) -> Tensor:
        """Their places and weights, along a new first axis."""
        axes = max(self.centre.dim(), self.calibration.shift.dim())
        return self.centre.new_tensor(_QUADRATURE).view(2, -1, *[1] * axes)
