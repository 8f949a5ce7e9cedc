"""Sets a head's variance, interval and expected value by its leave-one-out errors."""

from dataclasses import replace

import torch
from torch import Tensor

from .distribution import Calibration, Distribution
from .warp import Warp

COVERAGE = 0.9
_CHOICES = 4
"""A region that is left out still helped to choose the kernel weights and the scale. That flatters
its error about as much as this many free parameters would, which matters among a few dozen."""
_GROWTH_PRIOR = 4.0
"""Precision of the Gaussian prior on the growth of the variance."""


def calibrate(
    y: Tensor, centre: Tensor, variance: Tensor, warp: Warp
) -> tuple[Calibration, Tensor]:
    """Also the variances' scale. The inputs are [n], with each region left out in turn."""
    squares, zero = (warp.forward(y) - centre).square() / variance, y.new_zeros(())
    growths = torch.linspace(-1, 2, 31).to(y)[:, None]
    factors = Calibration(zero, zero, growths, warp.forward(y.min())).variance_factor(centre)
    scales = (squares / factors).mean(1) + 1e-12
    # Twice the negative log likelihood, with the scale profiled out.
    costs = len(y) * scales.log() + factors.log().sum(1) + _GROWTH_PRIOR * growths[:, 0] ** 2
    best = costs.argmin()
    errors = (squares / factors[best] / scales[best]).sqrt()
    margin = errors.quantile(min(1.0, COVERAGE * (1 + 1 / len(y))))
    calibration = Calibration(margin, zero, growths[best, 0], warp.forward(y.min()))
    scale = scales[best] * (1 + _CHOICES / len(y))
    left_out = Distribution(centre, scale * variance, zero, warp, calibration)
    return replace(calibration, shift=_shift(left_out, warp.clamp(y).sum())), scale


def _shift(left_out: Distribution, total: Tensor) -> Tensor:
    """By Newton's method, with slopes from a small step."""
    shift, step = total.new_zeros(()), total.new_tensor([[0], [1e-3]])
    for _ in range(3):
        calibration = replace(left_out.calibration, shift=shift + step)
        here, near = replace(left_out, calibration=calibration).mean.sum(1)
        shift = shift + (1e-3 * (total - here) / (near - here)).nan_to_num(0, 0, 0).clamp(-0.3, 0.3)
    return shift
