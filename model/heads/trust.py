"""How far a head follows a base's guess at its target, judged by its own training values."""

import torch
from torch import Tensor

from .marginal_likelihood import maximise_marginal_likelihood

_RIGHT, _SPREAD = 0.95, 0.15
"""The slope of a target on the guess of a base that fits it. An unrelated base's is about zero."""
_RELATED = 0.8
"""The chance that a base fits, before any value is seen."""


def fit_with_guess(
    gram: Tensor, t: Tensor, train: Tensor, priors: Tensor, guess: Tensor
) -> tuple[Tensor, Tensor]:
    """As `maximise_marginal_likelihood`, on what the guess [n] leaves, and the slopes [H] on it."""
    sizes = train.sum(1, keepdim=True)
    centred = (guess - (guess * train).sum(1, keepdim=True) / sizes) * train
    squares = centred.square().sum(1) + 1e-9
    plain = (centred * t).sum(1) / squares
    misfit = (t - plain[:, None] * centred).square().sum(1) / (sizes[:, 0] - 2)
    first = _posterior_mean(plain, misfit / squares)
    left = t - first[:, None] * centred
    size = (left.square().sum(1, keepdim=True) / sizes).clamp(min=1e-3)
    weights = maximise_marginal_likelihood(gram, left / size.sqrt(), train, priors) * size
    slopes = [
        _given_the_kernels(gram[:, rows][:, :, rows], w, guess[rows], own[rows])
        for rows, w, own in zip(train, weights, t, strict=True)
    ]
    return weights, torch.stack(slopes)


def _given_the_kernels(gram: Tensor, weights: Tensor, guess: Tensor, t: Tensor) -> Tensor:
    """By generalised least squares, so that the guess gets no credit for what they explain."""
    covariance = torch.tensordot(weights[:-1], gram, 1) + 1
    covariance.diagonal().add_(weights[-1])
    whitened = torch.cholesky_solve(guess[:, None], torch.linalg.cholesky(covariance))[:, 0]
    precision = whitened @ guess + 1e-9
    return _posterior_mean(whitened @ t / precision, 1 / precision)


def _posterior_mean(estimate: Tensor, variance: Tensor) -> Tensor:
    """Under a mixture of two normal priors: the base fits, or it is unrelated."""
    total = variance + _SPREAD**2
    odds = estimate.new_tensor(_RELATED).logit() + _RIGHT * (estimate - _RIGHT / 2) / total
    return (_RIGHT * odds.sigmoid()).lerp(estimate, _SPREAD**2 / total)
