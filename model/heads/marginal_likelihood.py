"""Kernel weights by marginal likelihood (Rasmussen and Williams, 2006, Eq. 5.9)."""

from dataclasses import dataclass
from math import isqrt

import torch
from torch import Tensor

_STEPS = 20
_QUICK_REGIONS, _REUSED = 300, 4
"""Past so many regions, an inverse is slow enough to serve this many steps."""


@dataclass(frozen=True, eq=False)
class Belief:
    """A Gaussian prior on the log weights. Small cities need it."""

    shares: Tensor
    """[M + 1] or [H, M + 1], of the variance: each kernel's, and then the noise's."""
    precision: Tensor | float

    def weights(self, gram: Tensor) -> Tensor:
        return self.shares / _spreads(gram)

    def towards(self, other: "Belief", share: Tensor) -> "Belief":
        shares = self.shares ** (1 - share) * other.shares**share
        return Belief(shares, (self.precision + share * (other.precision - self.precision)).float())


def maximise_marginal_likelihood(gram: Tensor, t: Tensor, train: Tensor, belief: Belief) -> Tensor:
    """[H, M + 1], the weight of each kernel and then the noise, for H folds at once.

    gram [M, n, n]; t and train [H, n].
    """
    n = gram.shape[1]
    spreads = _spreads(gram)
    parts = torch.cat([gram / spreads[:-1, None, None], torch.eye(n).to(gram)[None]]).float()
    start = belief.shares.log().float().expand(len(t), -1)
    theta, folds = start.clone(), [mask.nonzero()[:, 0] for mask in train]
    cells = [(rows[:, None] * n + rows).flatten() for rows in folds]
    optimiser = torch.optim.Adam([theta], betas=(0.7, 0.95))
    for step in range(_STEPS):
        if n <= _QUICK_REGIONS or step % _REUSED == 0:
            at = theta.clone()
            slope, curvature = _derivatives(parts, at.exp(), t.float(), cells)
        moved = theta - at
        theta.grad = (
            slope + (curvature @ moved[..., None])[..., 0] + belief.precision * (theta - start)
        )
        optimiser.param_groups[0]["lr"] = 0.25 * (1 - 0.8 * step / _STEPS)
        optimiser.step()
    return theta.exp() / spreads


def _spreads(gram: Tensor) -> Tensor:
    """[M + 1], the variance between regions that each kernel gives, and then the noise."""
    spreads = (gram.diagonal(dim1=1, dim2=2).mean(1) - gram.mean((1, 2))).clamp(min=1e-3)
    return torch.cat([spreads, spreads.new_ones(1)])


def _derivatives(parts: Tensor, w: Tensor, t: Tensor, cells: list[Tensor]) -> tuple[Tensor, Tensor]:
    """Of the negative log likelihood by the log weights, [H, M + 1] and [H, M + 1, M + 1].

    The second is the average information (Gilmour, Thompson and Cullis, 1995). `cells` are each
    fold's places in a flattened matrix.
    """
    inverse = parts.new_zeros(len(t), *parts.shape[1:])
    for covariance, into, own in zip(w @ parts.flatten(1), inverse, cells, strict=True):
        root = torch.linalg.cholesky(covariance.index_select(0, own).view(isqrt(len(own)), -1) + 1)
        into.view(-1).index_copy_(0, own, torch.cholesky_inverse(root).mT.flatten())
    alpha = inverse @ t[..., None]
    moved = (alpha[..., 0] @ parts).transpose(0, 1) * w[..., None]
    slope = (inverse.flatten(1) @ parts.flatten(1).T * w - (moved @ alpha)[..., 0]) / 2
    return slope, moved @ inverse @ moved.mT / 2
