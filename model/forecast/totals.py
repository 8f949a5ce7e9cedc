"""The city's total of each target: a Gaussian process on its logarithm, per day.

One process follows what the targets share, such as the season and the weather, and one more for
each target follows its departures from that.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor

from ..arrays import Floats
from ..data.history import Period
from .panel import Panel

_PERIODS = 420
"""The most that are read. The time grows with their cube."""
_YEAR = 365.25
_PRIORS = {
    "level": (0.004, 0.0013),
    "drift over months": (0.002, 0.0001),
    "drift over days": (0.003, 0.001),
    "summer": (0.002, 0.0002),
    "season": (0.0002, 0.0015),
    "holidays": (0.0012, 0.0002),
    "white": (0.003, 0.0015),
    "weekday": (0.005, 0.002),
}
"""The variance of each part before the data speak: shared, and a target's own."""
_PRECISION = 0.05
"""Of the Gaussian prior on each log variance."""
_STEPS = 4


@dataclass(frozen=True, eq=False)
class Totals:
    """Linear filters of the last n periods' log rates, for H periods ahead."""

    pooling: Tensor
    """[K], each target's weight in the shared series."""
    filters: Tensor
    """[1 + K, H, n]: of the shared series, and of each target's departures."""
    covariance: Tensor
    """[K, H, H], of the errors in the log rates, without the Poisson noise."""

    @classmethod
    def fit(cls, panel: Panel, horizon: int) -> Self:
        n = min(panel.length, _PERIODS)
        mean = panel.totals[:, -n:].double().mean(1) + 0.5
        pooling = 1 / (1 / mean + 0.02)  # Alike for all targets but the rare, which are noisy.
        pooling = pooling / pooling.sum()
        shared_noise = (pooling.square() / mean).sum()
        noise = torch.cat([shared_noise[None], (1 - 2 * pooling) / mean + shared_noise]).relu()
        kernels = _kernels(panel.days[panel.length - n : panel.length + horizon], panel.period)
        gram = mean.new_tensor(np.stack(list(kernels.values())))
        shared, own = mean.new_tensor([_PRIORS[name] for name in kernels]).T
        priors = torch.cat([shared[None], own * (1 - pooling[:, None]).clamp(min=1e-6).sqrt()])
        series = _series(panel, pooling, n)
        weights = _most_likely(
            gram[:, :n, :n], series - series.mean(1, keepdim=True), noise, priors
        )
        covariance = torch.einsum("sm,mij->sij", weights, gram) + 1
        past = covariance[:, :n, :n] + noise[:, None, None] * torch.eye(n).to(gram)
        gain = torch.linalg.solve(past, covariance[:, :n, n:]).mT
        left = covariance[:, n:, n:] - gain @ covariance[:, :n, n:]
        # The filters act on departures from the mean, and then add it back.
        filters = gain + (1 - gain.sum(2, keepdim=True)) / n
        return cls(pooling, filters, left[:1] + left[1:])

    def __call__(self, panel: Panel) -> Tensor:
        """[K, H], the expected totals."""
        _, horizon, n = self.filters.shape
        ahead = (self.filters @ _series(panel, self.pooling, n)[..., None])[..., 0]
        days = ahead.new_tensor(panel.days[panel.length : panel.length + horizon])
        return ((ahead[:1] + ahead[1:]).exp() * days * _rare_factor(panel, n)).float()


def _series(panel: Panel, pooling: Tensor, n: int) -> Tensor:
    """[1 + K, n]."""
    days = pooling.new_tensor(panel.days[panel.length - n : panel.length])
    rates = ((panel.totals[:, -n:].double() + 0.5) / days).log()
    shared = pooling @ rates
    return torch.cat([shared[None], rates - shared])


def _rare_factor(panel: Panel, n: int) -> Tensor:
    """[K, 1]: with very few events, the half that keeps a logarithm finite is much of the rate."""
    totals = panel.totals[:, -n:].double()
    mean = (totals.sum(1, keepdim=True) + 0.1) / n
    return (mean / (totals + 0.5).log().mean(1, keepdim=True).exp()) ** (1 / (1 + mean / 3))


def _kernels(days: Floats, period: Period) -> dict[str, Floats]:
    middles = np.cumsum(days) - days / 2
    gap = abs(middles[:, None] - middles) / _YEAR

    def periodic(turns: Floats, length: float) -> Floats:
        return np.asarray(np.exp(-2 * np.square(np.sin(np.pi * turns) / length) - gap / 80))

    kernels = {"level": np.exp(-gap / 6), "white": np.eye(len(days))}
    if period != "year":
        kernels |= {
            "drift over months": np.exp(-gap / 0.22),
            "drift over days": np.exp(-gap / 0.03),
            "summer": np.cos(2 * np.pi * gap),
            "season": periodic(gap, 1.1),
            "holidays": periodic(gap, 0.2),
        }
    if period == "day":
        kernels["weekday"] = periodic(gap * _YEAR / 7, 0.5)
    return kernels


def _most_likely(gram: Tensor, series: Tensor, noise: Tensor, priors: Tensor) -> Tensor:
    """[S, M], the variances of gram [M, n, n] for each of series [S, n], by Fisher scoring."""
    eye, start = torch.eye(gram.shape[1]).to(gram), priors.log()
    theta, ridge = start, _PRECISION * torch.eye(len(gram)).to(gram)
    for _ in range(_STEPS):
        w = theta.exp()
        covariance = torch.einsum("sm,mij->sij", w, gram) + noise[:, None, None] * eye + 1
        inverse = torch.cholesky_inverse(torch.linalg.cholesky(covariance))
        alpha = (inverse @ series[..., None])[..., 0]
        moved = torch.einsum("mij,sj->smi", gram, alpha) * w[..., None]
        traces = w * (inverse.flatten(1) @ gram.flatten(1).T)
        slope = (traces - (moved * alpha[:, None]).sum(2)) / 2 + _PRECISION * (theta - start)
        # The average information (Gilmour, Thompson and Cullis, 1995) takes no product of matrices.
        information = moved @ inverse @ moved.mT / 2 + ridge
        theta = theta - torch.linalg.solve(information, slope).clamp(-1.5, 1.5)
    return theta.exp()
