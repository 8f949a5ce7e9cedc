"""Fits the heads. Whatever a head chooses, it chooses from its own training fold."""

from collections.abc import Mapping
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import normalize

from ..data.city import TargetKind
from ..data.regions import TargetRegions
from ..features.groups import UNBOUNDED
from ..predictor import Predictor
from ..settings import Settings
from ..tensors import combined
from .calibration import calibrate
from .defence import Tamperer
from .gaussian_process import BLOCK, Head, Heads
from .kernels import kernels_for
from .marginal_likelihood import maximise_marginal_likelihood
from .remoteness import remoteness
from .solver import Basis, Ridge
from .warp import Warp

LIKELIHOOD_REGIONS = 400
"""Known regions that kernel weights are chosen on."""
TRAINING_REGIONS = 10_000
"""Known regions that coefficients are fitted on: about twenty for each one."""
_SHRINKAGE = 65
"""Times `defence`, the noise that a defended head adds to its own estimate of it."""
_REACH = 0.5
"""How far a head may answer beyond its training values, as a share of their warped range."""
_NOISE_SHARE = 0.3
"""Of the noise, in the variance before calibration: errors grow faster than theory says."""


@dataclass(frozen=True, eq=False)
class Target:
    values: Tensor
    """[N], NaN where unknown."""
    kind: TargetKind
    folds: Tensor
    """[N]. Each fold gets a head, which learns from the others."""


@dataclass(frozen=True, eq=False)
class CrossFit:
    predictor: Predictor
    error_directions: dict[str, Tensor]
    """[N, R] for each target: unit rows whose inner products are the errors' correlations."""


def fit_heads(predictor: Predictor, targets: Mapping[str, Target], settings: Settings) -> CrossFit:
    fitter = _Fitter(predictor, settings)
    fitted = {name: fitter.fit(target) for name, target in targets.items()}
    names = [kernel.name for kernel in fitter.kernels]
    heads = Heads(
        dict(zip(names, fitter.kernels, strict=True)),
        dict(zip(names, fitter.support, strict=True)),
        {name: fit.heads for name, fit in fitted.items()},
    )
    return CrossFit(
        predictor.with_heads(heads, {name: fit.regions for name, fit in fitted.items()}),
        {name: normalize(fit.errors) for name, fit in fitted.items()},
    )


@dataclass(frozen=True, eq=False)
class _TargetFit:
    heads: Head
    regions: TargetRegions
    errors: Tensor
    """[N, R], the held-out errors that the heads make on R draws from their own prior."""


class _Fitter:
    """What the heads of all targets share."""

    def __init__(self, predictor: Predictor, settings: Settings) -> None:
        self.settings, n = settings, predictor.counts.regions
        self.features = predictor.describe(predictor.counts)
        self.centres = predictor.regions.centres
        priors = kernels_for(settings.head, self.features)
        self.kernels, self.inputs = list(priors), [k.inputs(self.features) for k in priors]
        like, generator = self.inputs[0], torch.Generator().manual_seed(settings.seed)
        self.priors = like.new_tensor(list(priors.values()))
        self.shuffled = torch.randperm(n, generator=generator).to(like.device)
        size = n if n <= settings.exact_regions else settings.exact_regions // 2
        self.support = [x[self.shuffled[:size]] for x in self.inputs]
        defended = settings.defence and predictor.counts.values
        self.tamper = Tamperer(predictor, settings.defence) if defended else None
        draws = min(max(2_000_000 // n, 32), 256)
        self.coefficient_draws, self.noise_draws = (
            torch.randn(rows, draws, generator=generator).to(like) for rows in (size, n)
        )

    def fit(self, target: Target) -> _TargetFit:
        y, fold = target.values, torch.unique(target.folds, return_inverse=True)[1]
        known = self.shuffled[~y[self.shuffled].isnan()][:TRAINING_REGIONS]
        train = fold[known] != torch.unique(fold)[:, None]
        curved = self.settings.head != "ridge"
        warps = [Warp.fit(y[known[mask]], target.kind, curved) for mask in train]
        t = torch.stack([warp.forward(y[known]) for warp in warps]).where(train, 0)
        few = slice(LIKELIHOOD_REGIONS)
        sample = zip(self.kernels, (x[known[few]] for x in self.inputs), strict=True)
        gram = torch.stack([kernel(x, x) for kernel, x in sample])
        weights = maximise_marginal_likelihood(gram, t[:, few], train[:, few], self.priors)
        heads, variance, errors = [], torch.empty_like(y), torch.empty_like(self.noise_draws)
        for h, mask in enumerate(train):
            held_out = (fold == h).nonzero()[:, 0]
            head, variance[held_out], errors[held_out] = self._head(
                y, known[mask], held_out, warps[h], weights[h]
            )
            heads.append(head)
        return _TargetFit(combined(torch.stack, heads), TargetRegions(fold, variance), errors)

    def _head(
        self, y: Tensor, rows: Tensor, held_out: Tensor, warp: Warp, weights: Tensor
    ) -> tuple[Head, Tensor, Tensor]:
        """A head that learns from `rows`, with the variance and the errors of those held out."""
        features, t, noise = self.features, warp.forward(y[rows]), weights[-1]
        basis = Basis(self.kernels, self.support, weights[:-1])
        phi = basis(features, rows)
        ridge = self._defended(basis, Ridge(phi, noise * self._inflation), rows, t)

        remote = remoteness(self.centres, rows, len(y))

        def variance_at(rows: Tensor, phi: Tensor, of_mean: Tensor) -> Tensor:
            unknown = of_mean + basis.left_over(features, rows, phi)
            return (_NOISE_SHARE * noise + unknown) * remote[rows]

        centre, of_mean = ridge.leave_one_out(t, phi)
        calibration, scale = calibrate(y[rows], centre, variance_at(rows, phi, of_mean), warp)

        noise_draws = noise.sqrt() * self.noise_draws
        misfit = self.coefficient_draws - ridge.solve(
            phi @ self.coefficient_draws + noise_draws[rows]
        )
        variances, errors = [], []
        for block in torch.split(held_out, BLOCK):
            phi = basis(features, block)
            variances.append(scale * variance_at(block, phi, ridge.variance(phi)))
            errors.append(phi @ misfit + noise_draws[block])

        ends = torch.stack(t.aminmax())
        head = Head(
            weights={kernel.name: w for kernel, w in zip(self.kernels, basis.weight, strict=True)},
            alpha=basis.alpha(ridge.solve(t[:, None])[:, 0]),
            limits=ends + _REACH * (ends - ends.flip(0)),
            ranges={
                name: torch.stack(x[rows].aminmax(dim=0))
                for name, x in features.items()
                if name.startswith(UNBOUNDED)
            },
            warp=warp,
            calibration=calibration,
        )
        return head, torch.cat(variances), torch.cat(errors)

    @property
    def _inflation(self) -> float:
        return 1 + _SHRINKAGE * self.settings.defence

    def _defended(self, basis: Basis, plain: Ridge, rows: Tensor, t: Tensor) -> Ridge:
        """The regression on the features that an attacker of the plain one would present."""
        if not self.tamper:
            return plain
        alpha = basis.alpha(plain.solve(t[:, None])[:, 0])
        tampered = self.tamper(
            lambda x: (basis.columns(x, rows) @ alpha - t).abs().sum(), len(rows)
        )
        return Ridge(basis(tampered, rows), plain.penalty)
