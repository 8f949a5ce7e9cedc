"""A city's overall level of a target, when none of its values is known.

A dozen cities are too few to learn that from. So it follows the city's mean volumes along the line
that regions follow within a city.
"""

from dataclasses import dataclass

import torch
from scipy.stats import norm, t
from torch import Tensor

_RIDGE = 0.05
_LEAST_SQUARE = 0.1
"""Counted as one more city's squared error, since two or three may agree by luck."""


@dataclass(frozen=True, eq=False)
class Levels:
    """On the target's warped scale. Volumes are in units of their spread within a city."""

    covariance: Tensor
    """[V, V], of the volumes within a city."""
    with_target: Tensor
    """[V]."""
    volumes: Tensor
    """[C, V], each city's means, and NaN for one that it lacks."""
    levels: Tensor
    places: Tensor
    """[C] each."""

    def at(self, volumes: Tensor) -> Tensor:
        """For a city's means [V]."""
        return self._from(torch.ones_like(self.places, dtype=torch.bool), volumes)

    def left_out(self, used: Tensor) -> Tensor:
        """[C], each city's level from the other places, by the volumes that are `used` [V]."""
        own = zip(self.places, self.volumes.where(used, torch.nan), strict=True)
        return torch.stack([self._from(self.places != place, volumes) for place, volumes in own])

    def squared_error(self, used: Tensor) -> Tensor:
        return (self.left_out(used) - self.levels).square().mean()

    def variance(self, used: Tensor) -> Tensor:
        """Of a new city's level. Few cities say little of it, so it is widened by Student's t."""
        n = len(torch.unique(self.places))
        widening = float(t.ppf(0.95, n - 1) / norm.ppf(0.95)) ** 2
        return (n * self.squared_error(used) + _LEAST_SQUARE) / (n + 1) * widening

    def beyond(self, volumes: Tensor) -> Tensor:
        """How much of a city's level comes from volumes past those of every city here."""
        low, high = self.volumes.nan_to_num(torch.inf).amin(0), self.volumes.nan_to_num(-torch.inf)
        gaps = (volumes - volumes.clamp(low, high.amax(0))).nan_to_num(0, 0, 0)
        return (gaps * self._slopes(volumes - self.volumes.nanmean(0))).abs().sum()

    def _from(self, cities: Tensor, volumes: Tensor) -> Tensor:
        gaps = volumes - self.volumes[cities].nanmean(0)
        return self.levels[cities].mean() + gaps.nan_to_num() @ self._slopes(gaps)

    def _slopes(self, gaps: Tensor) -> Tensor:
        """[V], zero where the gap is not known."""
        used = ~gaps.isnan()
        covariance = self.covariance * used * used[:, None] + _RIDGE * torch.eye(len(used))
        slopes: Tensor = torch.linalg.solve(covariance, self.with_target * used)
        return slopes
