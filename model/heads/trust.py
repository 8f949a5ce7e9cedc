"""How far a head follows a base's guess at its target, judged by its own training values."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.linalg import cholesky, solve_triangular

from ..tensors import combined
from .marginal_likelihood import Belief, maximise_marginal_likelihood

_SLOPE, _SLOPE_SPREAD = 0.95, 0.1
"""Of a target on the guess of a base that fits it. An unrelated base's is about zero."""
_UNTESTED = -3.0
"""The log odds that a guess from a single city fits another. A tested one's are even."""
_STRAY = 3.0
"""Times the median error, past which a value is pulled in. Two normal standard deviations."""
_ROUNDS = 4
_SMOOTHING = 10
"""Times the noise, in that test. Or a stray would make its neighbours look like strays."""


@dataclass(frozen=True, eq=False)
class Trust:
    """Of one fold or, with a further first axis, of several."""

    chance: Tensor
    """That the base fits. Near zero, the head is much what it would be with no base."""
    slope: Tensor
    t: Tensor
    """[n], with the strays pulled in. Among twenty values, one prison would set the level."""


def weigh_guess(
    gram: Tensor,
    t: Tensor,
    train: Tensor,
    guess: Tensor,
    beliefs: tuple[Belief, Belief],
    tested: bool,
) -> tuple[Tensor, Trust]:
    """As `maximise_marginal_likelihood`, on what the guess [H, n] leaves, and each fold's trust.

    The `beliefs` about the weights are for a base that does not fit, and for one that does.
    """
    (alone, guided), odds = beliefs, 0.0 if tested else _UNTESTED
    covariances = [*(_covariance(gram, b) for b in beliefs), _covariance(gram, guided, _SMOOTHING)]
    trust = combined(
        torch.stack,
        [_judge(covariances, *fold, odds) for fold in zip(t, guess, train, strict=True)],
    )
    sizes, left = train.sum(1, keepdim=True), (trust.t - trust.slope[:, None] * guess) * train
    left = (left - left.sum(1, keepdim=True) / sizes) * train
    variance = (left.square().sum(1, keepdim=True) / sizes).clamp(min=1e-3)
    belief = alone.towards(guided, trust.chance[:, None])
    weights = maximise_marginal_likelihood(gram, left / variance.sqrt(), train, belief)
    return weights * variance, trust


def _covariance(gram: Tensor, belief: Belief, smoothing: float = 1) -> Tensor:
    weights = belief.weights(gram)
    covariance: Tensor = torch.tensordot(weights[:-1], gram, 1) + 1
    covariance.diagonal().add_(weights[-1] * smoothing)
    return covariance


def _judge(
    covariances: list[Tensor], t: Tensor, guess: Tensor, train: Tensor, odds: float
) -> Trust:
    """The log `odds` that the base fits are updated by the Bayes factor."""
    alone, guided, smooth = (cholesky(x[train][:, train]) for x in covariances)
    y, guess = t[train], guess[train] - guess[train].mean()
    tamed = _without_strays(smooth, guess, y)
    left = tamed - _slope(guided, guess, tamed, 1.0) * guess
    chance = (odds + _evidence(guided, left) - _evidence(alone, tamed)).sigmoid()
    y = y.lerp(tamed, chance)
    return Trust(chance, _slope(guided, guess, y, chance), t.masked_scatter(train, y))


def _whitened(root: Tensor, x: Tensor) -> Tensor:
    """About its mean. `root` is a covariance's Cholesky factor."""
    whitened: Tensor = solve_triangular(root, (x - x.mean())[:, None], upper=False)[:, 0]
    return whitened


def _evidence(root: Tensor, x: Tensor) -> Tensor:
    """The log likelihood at the best scale, up to a constant."""
    size = _whitened(root, x).square().sum() + 1e-12
    return -len(x) * size.log() / 2 - root.diagonal().log().sum()


def _slope(root: Tensor, guess: Tensor, t: Tensor, chance: Tensor | float) -> Tensor:
    """By generalised least squares, so the guess gets no credit for what the kernels explain."""
    believed = _SLOPE * chance
    x, left = _whitened(root, guess), _whitened(root, t - believed * guess)
    slope: Tensor = believed + x @ left / (x @ x + left.square().mean() / _SLOPE_SPREAD**2 + 1e-12)
    return slope


def _without_strays(root: Tensor, guess: Tensor, t: Tensor) -> Tensor:
    """Each value, no further than it may lie from what the others predict of it (Huber, 1964)."""
    precision, values, left = torch.cholesky_inverse(root), t, t - _SLOPE * guess
    for _ in range(_ROUNDS):
        predicted = values - precision @ (left - left.mean()) / precision.diagonal()
        most = _STRAY * (t - predicted).abs().median()
        values = t.clamp(predicted - most, predicted + most)
        left = values - _slope(root, guess, values, 1.0) * guess
    return values
