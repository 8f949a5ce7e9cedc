"""Each region's share of the next events: a mixture of guesses, and a log-linear correction."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

from .signals import Signals

_BLOCK = 2**22
"""Cells whose seasons are held at once."""
_EM_STEPS = 12
_MIXTURE_PRIOR = 100.0
"""In events."""
_GUESS_PRIORS = {
    "own": 6,
    "own, medium": 6,
    "own, recent": 6,
    "others, mixed": 4,
    "repeats": 3,
    "repeats, medium": 3,
    "even": 0.4,
    "area": 0.4,
}
"""Against 1 for any other."""
_NEWTON_STEPS = 3
_SHARED_PENALTY, _OWN_PENALTY, _FADING_PENALTY = 10.0, 100.0, 30.0
_EXCESS = 0.007
"""A squared coefficient of variation. It keeps a few busy regions from deciding the fit."""


@dataclass(frozen=True, eq=False)
class Shares:
    """Each tensor is [K], under the name of its signal."""

    mixture: dict[str, Tensor]
    slopes: dict[str, Tensor]
    fading: dict[str, Tensor]
    """The change in each slope with the horizon."""
    window: int

    @classmethod
    def fit(cls, signals: Signals, window: int, weights: Tensor) -> tuple[Self, Tensor]:
        """On the `window` periods from each origin, which counts by its entry in weights [O].

        It also returns the fitted shares [K, N, O].
        """
        panel, steps = signals.panel, torch.arange(1, window + 1, device=weights.device)
        ahead = torch.arange(panel.length, device=steps.device)[:, None] - signals.origins + 1
        inside = (ahead >= 1) & (ahead <= window)
        y = panel.filtered(inside.float())
        guesses = signals.guesses()
        mixture = _fit_mixture(guesses, y * weights)
        base = _mixed(guesses, mixture)
        found = signals.corrections(base) | signals.seasons(steps[None])
        names, x = list(found), torch.stack([found.pop(name) for name in list(found)], 1)
        weights = weights / (1 + _EXCESS * base * y.sum(1, keepdim=True))
        weights = weights * _emphasis(signals.record, base, y)
        slopes, shares, information = _fit_slopes(x, _log(base, signals), y, weights)
        # The horizon matters little, so one Newton step from no fading is enough.
        faded = panel.filtered(inside * _fading(ahead.clamp(min=1), window))
        score = _score(x, weights * (faded - shares * faded.sum(1, keepdim=True))).sum(0)
        information = _fading(steps, window).square().mean() * information.sum(0)
        fading = torch.linalg.solve(information + _FADING_PENALTY * _eye(information), score)
        columns = slopes.T, fading.float().expand(-1, len(y))
        named = [dict(zip(names, column, strict=True)) for column in columns]
        return cls(mixture, named[0], named[1], window), shares

    def __call__(self, signals: Signals, horizon: int) -> Tensor:
        """[K, N, H], from one origin."""
        base = _mixed(signals.guesses(), self.mixture)
        found = signals.corrections(base)
        level, fading = _log(base, signals) + _mixed(found, self.slopes), _mixed(found, self.fading)

        def shares(steps: Tensor) -> Tensor:
            logits = level + fading * _fading(steps, self.window)
            seasons = signals.seasons(steps[:, None])
            return (logits + _mixed(seasons, self.slopes) if seasons else logits).softmax(1)

        steps = torch.arange(1, horizon + 1, device=base.device)
        blocks = torch.split(steps, max(_BLOCK // base.numel(), 1))
        return torch.cat([shares(block) for block in blocks], 2)


def _emphasis(record: Tensor, base: Tensor, y: Tensor) -> Tensor:
    """Regions with a few events are the ones to be ranked. Empty ones would outnumber them."""
    emphasis = (1 + record.clamp(max=6)) / (1 + 0.02 * base * base.shape[1])
    return emphasis * (y.sum() / (emphasis * y).sum().clamp(min=1e-9))


def _mixed(parts: Mapping[str, Tensor], weights: Mapping[str, Tensor]) -> Tensor:
    total = torch.zeros_like(next(iter(parts.values())))
    for name, part in parts.items():
        total.addcmul_(part, weights[name][:, None, None])
    return total


def _log(base: Tensor, signals: Signals) -> Tensor:
    return base.clamp(min=1e-30).log().where(signals.panel.known[..., None], -torch.inf)


def _fading(steps: Tensor, window: int) -> Tensor:
    """It falls with the horizon, and is zero on average over the training window."""
    return steps.rsqrt() - float(torch.arange(1, window + 1).rsqrt().mean())


def _fit_mixture(guesses: Mapping[str, Tensor], y: Tensor) -> dict[str, Tensor]:
    """By expectation and maximisation. Each guess adds up to one, so only events matter."""
    cells = y.flatten().nonzero()[:, 0]
    target, events = cells // max(y[0].numel(), 1), y.flatten()[cells, None]
    x = torch.stack([guess.flatten()[cells] for guess in guesses.values()], 1)
    prior = x.new_tensor([_GUESS_PRIORS.get(name, 1) for name in guesses])
    weights = prior = (prior / prior.sum()).expand(len(y), -1)
    for _ in range(_EM_STEPS):
        parts = x * weights[target]
        parts = parts * (events / parts.sum(1, keepdim=True))
        counts = (_MIXTURE_PRIOR * prior).index_add(0, target, parts)
        weights = counts / counts.sum(1, keepdim=True)
    return dict(zip(guesses, weights.T, strict=True))


def _fit_slopes(
    x: Tensor, offset: Tensor, y: Tensor, weights: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """A multinomial regression on x [K, F, N, O], which it centres in place.

    Each target's slopes are pulled towards shared ones, and those towards zero. It returns the
    slopes [K, F], the fitted shares, and each target's Fisher information [K, F, F].
    """
    events, slopes, shares = y.sum(1, keepdim=True), x.new_zeros(x.shape[:2]), offset.softmax(1)
    for _ in range(_NEWTON_STEPS):
        variance = weights * shares * events
        middle = variance / (variance.sum(1, keepdim=True) + 1e-12)
        information = []
        for own, mass, w in zip(x, middle, variance, strict=True):
            own -= (own * mass).sum(1, keepdim=True)
            information.append((own * w).flatten(1) @ own.flatten(1).T)
        h = torch.stack(information).double()
        pull = _score(x, weights * (y - shares * events)) + h @ slopes.double()[..., None]
        inverse = torch.linalg.inv(h + _OWN_PENALTY * _eye(h))
        pooled = _OWN_PENALTY * (inverse @ h).sum(0) + _SHARED_PENALTY * _eye(h)
        shared = torch.linalg.solve(pooled, _OWN_PENALTY * (inverse @ pull).sum(0))
        step = (inverse @ (pull + _OWN_PENALTY * shared))[..., 0].float() - slopes
        # A whole step can overshoot where a few huge counts lie far from the rest.
        slopes = slopes + step / step.abs().amax(1, keepdim=True).clamp(min=1)
        shares = (offset + (slopes[:, None] @ x.flatten(2)).view_as(offset)).softmax(1)
    return slopes, shares, h


def _score(x: Tensor, residuals: Tensor) -> Tensor:
    """[K, F, 1]."""
    return (x.flatten(2) @ residuals.flatten(1)[..., None]).double()


def _eye(like: Tensor) -> Tensor:
    return torch.eye(like.shape[-1]).to(like)
