"""Kernel weights by marginal likelihood (Rasmussen and Williams, 2006, Eq. 5.9)."""

import torch
from torch import Tensor

_STEPS = 20
_NOISE = 0.1
"""The share of variance that is noise, before the data speak."""
_PRIOR = 0.2
"""Precision of the Gaussian prior on each log weight. Small cities need it."""


def maximise_marginal_likelihood(gram: Tensor, t: Tensor, train: Tensor, priors: Tensor) -> Tensor:
    """[H, M + 1], the weight of each kernel and then the noise, for H folds at once.

    gram [M, n, n]; t and train [H, n]; priors [M]. Held-out regions become rows of the identity.
    """
    n = gram.shape[1]
    spread = (gram.diagonal(dim1=1, dim2=2).mean(1) - gram.mean((1, 2))).clamp(min=1e-3)
    eye = torch.eye(n, device=gram.device)
    parts = torch.cat([gram / spread[:, None, None], eye[None]]).flatten(1).float()
    both = train[:, :, None] & train[:, None]
    start = torch.cat([priors / priors.sum(), priors.new_tensor([_NOISE])]).log().float()
    theta = start.repeat(len(t), 1)
    optimiser = torch.optim.Adam([theta], betas=(0.7, 0.95))
    for step in range(_STEPS):
        w = theta.exp()
        covariance = ((w @ parts).view(-1, n, n) + 1).where(both, eye)
        inverse = torch.cholesky_inverse(torch.linalg.cholesky(covariance))
        alpha = inverse @ t[..., None].float()
        slope = (inverse.baddbmm(alpha, alpha.mT, alpha=-1) * both).flatten(1) @ parts.T
        theta.grad = slope * w / 2 + _PRIOR * (theta - start)
        optimiser.param_groups[0]["lr"] = 0.25 * (1 - 0.8 * step / _STEPS)
        optimiser.step()
    return theta.exp() / torch.cat([spread, spread.new_ones(1)])
