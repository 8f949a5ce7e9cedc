"""What a Gaussian process concludes from one fold's values, exactly or through a support."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import torch
from torch import Tensor
from torch.linalg import cholesky

from .defence import Tamperer
from .gaussian_process import BLOCK, prior_mean
from .solver import Basis, Ridge


@dataclass(frozen=True, eq=False)
class Fold:
    rows: Tensor
    t: Tensor
    """[n] each, the training regions and their values on the warped scale."""
    held_out: Tensor
    noise: Tensor
    penalty: Tensor
    """The noise that the fit assumes, which a defence raises."""
    prior: dict[str, Tensor] = field(default_factory=dict)

    def residuals(self, features: Mapping[str, Tensor]) -> Tensor:
        """[n], what the prior's mean leaves of `t`."""
        if not self.prior:
            return self.t
        return self.t - prior_mean(self.prior, features)[self.rows]


@dataclass(frozen=True, eq=False)
class Draws:
    """Standard normal, and the same for every head, so that errors correlate across folds."""

    of_support: Tensor
    """[S, R]."""
    of_regions: Tensor
    """[N, R]."""


@dataclass(frozen=True, eq=False)
class Posterior:
    alpha: Tensor
    """[S]."""
    centre: Tensor
    variance: Tensor
    """[n] each, at every training region when it is left out. Neither variance has the noise."""
    held_out_variance: Tensor
    errors: Tensor
    """[m, R], what it gets wrong in the held-out regions of R cities drawn from its prior."""


def exact(
    covariance: Tensor, features: Mapping[str, Tensor], fold: Fold, draws: Draws
) -> Posterior:
    """With all N regions as the support. Rasmussen and Williams (2006), Eq. 2.23, 2.24 and 5.12."""
    rows, held_out, of_training = fold.rows, fold.held_out, covariance.index_select(0, fold.rows)
    own, cross = of_training.index_select(1, rows), of_training.index_select(1, held_out)
    own.diagonal().add_(fold.penalty)
    inverse = torch.cholesky_inverse(cholesky(own))
    alpha, precision, gain = inverse @ fold.residuals(features), inverse.diagonal(), inverse @ cross
    values = draws.of_regions
    if values.numel():
        noisy = covariance.float()
        noisy.diagonal().add_(fold.noise + 1e-4 * covariance.diagonal().mean())
        values = cholesky(noisy) @ values.float()
    return Posterior(
        alpha.new_zeros(len(covariance)).index_put((rows,), alpha),
        fold.t - alpha / precision,
        (1 / precision - fold.penalty).relu(),
        (covariance.diagonal()[held_out] - (cross * gain).sum(0)).relu(),
        values[held_out] - gain.T.to(values) @ values[rows],
    )


def through_support(
    basis: Basis, features: Mapping[str, Tensor], fold: Fold, draws: Draws, tamper: Tamperer | None
) -> Posterior:
    rows, phi = fold.rows, basis(features, fold.rows)
    ridge, clean = Ridge(phi, fold.penalty), fold.residuals(features)
    t = clean
    if tamper:
        # The regression on the features that an attacker of the plain one would present.
        alpha = basis.alpha(ridge.solve(t[:, None])[:, 0])
        tampered = tamper(
            lambda x: (basis.columns(x, rows) @ alpha - fold.residuals(x)).abs().sum(), len(rows)
        )
        ridge, t = Ridge(basis(tampered, rows), fold.penalty), fold.residuals(tampered)
    centre, variance = ridge.leave_one_out(t, phi)
    centre = centre + (fold.t - clean)
    variance = variance + basis.left_over(features, rows, phi)
    noise = fold.noise.sqrt() * draws.of_regions
    misfit = draws.of_support - ridge.solve(phi @ draws.of_support + noise[rows])
    variances, errors = [], []
    for block in torch.split(fold.held_out, BLOCK):
        phi = basis(features, block)
        variances.append(ridge.variance(phi) + basis.left_over(features, block, phi))
        errors.append(phi @ misfit + noise[block])
    alpha = basis.alpha(ridge.solve(t[:, None])[:, 0])
    return Posterior(alpha, centre, variance, torch.cat(variances), torch.cat(errors))
