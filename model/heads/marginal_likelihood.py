"""Kernel weights by marginal likelihood (Rasmussen and Williams, 2006, Eq. 5.9)."""

import torch
from torch import Tensor

_STEPS = 5
_LONGEST = 1.0
"""Of one step, in each log weight."""
_NOISE = 0.1
"""The share of variance that is noise, before the data speak."""
_PRIOR = 0.2
"""Precision of the Gaussian prior on each log weight. Small cities need it."""
_DAMPING = 0.2


def maximise_marginal_likelihood(gram: Tensor, t: Tensor, train: Tensor, priors: Tensor) -> Tensor:
    """[H, M + 1], the weight of each kernel and then the noise, for H folds at once.

    gram [M, n, n]; t and train [H, n]; priors [M]. The steps are Newton's, with the average
    information (Gilmour, Thompson and Cullis, 1995) for the curvature.
    """
    n = gram.shape[1]
    spread = (gram.diagonal(dim1=1, dim2=2).mean(1) - gram.mean((1, 2))).clamp(min=1e-3)
    parts = torch.cat([gram / spread[:, None, None], torch.eye(n).to(gram)[None]]).float()
    start = torch.cat([priors / priors.sum(), priors.new_tensor([_NOISE])]).log().float()
    theta, t, ridge = start.repeat(len(t), 1), t[..., None].float(), torch.eye(len(start)).to(start)
    folds = [mask.nonzero()[:, 0] for mask in train]
    cells = [(rows[:, None] * n + rows).flatten() for rows in folds]
    inverse = parts.new_zeros(len(t), n, n)
    for _ in range(_STEPS):
        w = theta.exp()
        for covariance, into, rows, at in zip(
            w @ parts.flatten(1), inverse, folds, cells, strict=True
        ):
            own = covariance.index_select(0, at).view(len(rows), -1) + 1
            into.view(-1).index_copy_(
                0, at, torch.cholesky_inverse(torch.linalg.cholesky(own)).mT.flatten()
            )
        alpha = inverse @ t
        moved = (alpha[..., 0] @ parts).transpose(0, 1) * w[..., None]
        trace = inverse.flatten(1) @ parts.flatten(1).T * w
        slope = (trace - (moved @ alpha)[..., 0]) / 2
        curvature = (
            moved @ inverse @ moved.mT / 2 + (_PRIOR + _DAMPING) * ridge + slope.relu().diag_embed()
        )
        step = torch.linalg.solve(curvature, slope + _PRIOR * (theta - start))
        theta -= step.clamp(-_LONGEST, _LONGEST)
    return theta.exp() / torch.cat([spread, spread.new_ones(1)])
