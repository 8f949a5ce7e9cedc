"""Fits the heads. Whatever a head chooses, it chooses from its own training fold."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat

import torch
from torch import Tensor
from torch.nn.functional import normalize

from ..data.city import TargetKind
from ..data.regions import TargetRegions
from ..features.groups import UNBOUNDED
from ..predictor import Predictor
from ..schemas.base import Progress, no_progress, reported
from ..settings import Settings
from ..tensors import combined
from ..transfer.network import BASE_TARGETS, Guess
from .calibration import calibrate
from .defence import Tamperer
from .gaussian_process import Head, Heads, prior_mean
from .kernels import belief_alone, belief_guided, kernels_for
from .marginal_likelihood import maximise_marginal_likelihood
from .posterior import Draws, Fold, Posterior, exact, through_support
from .remoteness import remoteness
from .solver import Basis
from .trust import weigh_guess
from .warp import Warp

LIKELIHOOD_REGIONS = 400
"""Known regions that kernel weights are chosen on."""
TRAINING_REGIONS = 10_000
"""Known regions that coefficients are fitted on: about twenty for each one."""
_SHRINKAGE = 45
"""Times `defence`, the noise that a defended head adds to its own estimate of it."""
_REACH = 0.5
"""How far a head may answer beyond its training values, as a share of their warped range."""
_HEADROOM = 3
"""A base's guess reaches past the largest of a few values, so the scale stays curved further."""
_NOISE_SHARE = 0.3
"""Of the noise, in the variance before calibration: errors grow faster than theory says."""


@dataclass(frozen=True, eq=False)
class Target:
    values: Tensor
    """[N], NaN where unknown."""
    kind: TargetKind
    folds: Tensor
    """[N]. Each fold gets a head, which learns from the others."""
    guess: Guess | None = None


@dataclass(frozen=True, eq=False)
class CrossFit:
    predictor: Predictor
    error_directions: dict[str, Tensor]
    """[N, R] for each target: unit rows whose inner products are the errors' correlations."""


def fit_heads(
    predictor: Predictor,
    targets: Mapping[str, Target],
    settings: Settings,
    errors: bool = True,
    progress: Progress = no_progress,
) -> CrossFit:
    """Without `errors`, the error directions are empty."""
    fitter = _Fitter(predictor, settings, errors)
    fitted = {name: fitter.fit(targets[name]) for name in reported(list(targets), progress)}
    names = [kernel.name for kernel in fitter.kernels]
    heads = Heads(
        dict(zip(names, fitter.kernels, strict=True)),
        dict(zip(names, fitter.support, strict=True)),
        {name: fit.heads for name, fit in fitted.items()},
        {name: fit.penalties for name, fit in fitted.items()},
    )
    return CrossFit(
        predictor.with_heads(heads, {name: fit.regions for name, fit in fitted.items()}),
        {name: normalize(fit.errors) for name, fit in fitted.items()},
    )


@dataclass(frozen=True, eq=False)
class _TargetFit:
    heads: Head
    penalties: Tensor
    regions: TargetRegions
    errors: Tensor
    """[N, R], the held-out errors that the heads make on R draws from their own prior."""


def training_regions(y: Tensor, seed: int) -> Tensor:
    """Those whose values any of a target's heads learns from, in a random order."""
    shuffled = torch.randperm(len(y), generator=torch.Generator().manual_seed(seed)).to(y.device)
    return shuffled[~y[shuffled].isnan()][:TRAINING_REGIONS]


def reach(t: Tensor) -> Tensor:
    """[2], the least and the most that a head answers after learning these warped values."""
    ends = torch.stack(t.aminmax())
    return ends + _REACH * (ends - ends.flip(0))


class _Fitter:
    """What the heads of all targets share."""

    def __init__(self, predictor: Predictor, settings: Settings, errors: bool) -> None:
        self.settings, n = settings, predictor.counts.regions
        self.features = predictor.description
        self.centres = predictor.regions.centres
        priors = kernels_for(settings.head, self.features)
        self.kernels, self.inputs = list(priors), [k.inputs(self.features) for k in priors]
        like, generator = self.inputs[0], torch.Generator().manual_seed(settings.seed)
        self.alone, self.guided = belief_alone(priors, like), belief_guided(self.kernels, like)
        shuffled = torch.randperm(n, generator=generator).to(like.device)
        attacked = settings.defence and predictor.counts.values and n <= settings.attacked_regions
        self.tamper = Tamperer(predictor, settings) if attacked else None
        size = n if n <= settings.exact_regions else settings.exact_regions // 2
        self.support = [x if size == n else x[shuffled[:size]] for x in self.inputs]
        self.gram = self._gram(self.inputs) if size == n and not self.tamper else None
        draws = min(max(2_000_000 // n, 32), 256) if errors else 0
        self.draws = Draws(
            *(torch.randn(rows, draws, generator=generator).to(like) for rows in (size, n))
        )
        self._sample: tuple[Tensor, Tensor] | None = None

    def fit(self, target: Target) -> _TargetFit:
        y, fold = target.values, torch.unique(target.folds, return_inverse=True)[1]
        known = training_regions(y, self.settings.seed)
        train = fold[known] != torch.unique(fold)[:, None]
        curved = self.settings.head != "ridge"
        headroom = _HEADROOM if target.guess else 1
        warps = [Warp.fit(y[known[mask]], target.kind, curved, headroom) for mask in train]
        t = torch.stack([warp.forward(y[known]) for warp in warps]).where(train, 0)
        few = slice(LIKELIHOOD_REGIONS)
        weights, priors, t[:, few] = self._choose(
            known[few], t[:, few], train[:, few], warps, target.guess
        )
        penalties = weights[:, -1] * (1 + _SHRINKAGE * self.settings.defence)
        folds = [
            Fold(known[mask], t[h, mask], (fold == h).nonzero()[:, 0], noise, penalties[h], prior)
            for h, (mask, noise, prior) in enumerate(
                zip(train, weights[:, -1], priors, strict=True)
            )
        ]
        heads, variance, errors = [], torch.empty_like(y), torch.empty_like(self.draws.of_regions)
        for own, warp, weight, posterior in zip(
            folds, warps, weights[:, :-1], self._posteriors(folds, weights[:, :-1]), strict=True
        ):
            head, variance[own.held_out] = self._head(y, own, warp, weight, posterior)
            errors[own.held_out] = posterior.errors.to(errors)
            heads.append(head)
        return _TargetFit(
            combined(torch.stack, heads), penalties, TargetRegions(fold, variance), errors
        )

    def _choose(
        self, rows: Tensor, t: Tensor, train: Tensor, warps: Sequence[Warp], guess: Guess | None
    ) -> tuple[Tensor, list[dict[str, Tensor]], Tensor]:
        """Each fold's kernel weights and noise, its prior, and the values to learn."""
        gram = self._sample_gram(rows)
        if guess is None:
            return maximise_marginal_likelihood(gram, t, train, self.alone), [{}] * len(t), t
        guesses = self.features[BASE_TARGETS].double()
        # From the base's scale to each head's, which has unit spread among its own values.
        units = guess.variation / torch.stack([warp.variation for warp in warps])
        units = units.where(units > 0, 1)
        own = units[:, None] * guesses[rows, guess.column]
        weights, trust = weigh_guess(gram, t, train, own, (self.alone, self.guided), guess.tested)
        chosen = torch.eye(guesses.shape[1]).to(guesses)[guess.column]
        return weights, [{BASE_TARGETS: x * chosen} for x in trust.slope * units], trust.t

    def _posteriors(self, folds: Sequence[Fold], weights: Tensor) -> Iterator[Posterior]:
        if self.gram is not None:
            covariances = torch.tensordot(weights, self.gram, 1).add_(1)
            return map(exact, covariances, repeat(self.features), folds, repeat(self.draws))
        return (
            through_support(
                Basis(self.kernels, self.support, w), self.features, fold, self.draws, self.tamper
            )
            for fold, w in zip(folds, weights, strict=True)
        )

    def _head(
        self, y: Tensor, fold: Fold, warp: Warp, weights: Tensor, posterior: Posterior
    ) -> tuple[Head, Tensor]:
        """A calibrated head, and the variance of the regions that it holds out."""
        rows, remote, noise = (
            fold.rows,
            remoteness(self.centres, fold.rows, len(y)),
            _NOISE_SHARE * fold.noise,
        )
        left_out = (noise + posterior.variance) * remote[rows]
        calibration, scale = calibrate(y[rows], posterior.centre, left_out, warp)
        head = Head(
            weights={kernel.name: w for kernel, w in zip(self.kernels, weights, strict=True)},
            alpha=posterior.alpha,
            limits=self._limits(fold),
            ranges={
                name: torch.stack(x[rows].aminmax(dim=0))
                for name, x in self.features.items()
                if name.startswith(UNBOUNDED)
            },
            warp=warp,
            calibration=calibration,
            prior=fold.prior,
        )
        return head, scale * (noise + posterior.held_out_variance) * remote[fold.held_out]

    def _limits(self, fold: Fold) -> Tensor:
        """A few values show less of the range than a base's guess does."""
        if not fold.prior:
            return reach(fold.t)
        guesses = prior_mean(fold.prior, self.features) + fold.residuals(self.features).mean()
        return reach(torch.cat([fold.t, guesses]))

    def _sample_gram(self, rows: Tensor) -> Tensor:
        """Kept for the next target, which is usually known in the same regions."""
        if self._sample is None or not self._sample[0].equal(rows):
            self._sample = rows, self._gram([x[rows] for x in self.inputs])
        return self._sample[1]

    def _gram(self, inputs: Sequence[Tensor]) -> Tensor:
        """[M, n, n]."""
        return torch.stack([kernel(x, x) for kernel, x in zip(self.kernels, inputs, strict=True)])
