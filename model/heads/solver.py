"""The linear algebra of one head: a Gaussian process in its subset-of-regressors form."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor
from torch.linalg import cholesky, solve_triangular

from .kernels import Kernel, blend

COVERAGE = 0.9


@dataclass(frozen=True)
class Solver:
    """One target with one fold held out, which leaves n training regions.

    It is a ridge regression on the whitened kernel columns of S support regions. With every
    region in the support, that is the Gaussian process itself.
    """

    kernels: Sequence[Kernel]
    support: Sequence[Tensor]
    weight: Tensor
    noise: Tensor
    features: Mapping[str, Tensor]
    """Of the clean counts, for all N regions."""
    rows: Tensor
    fold: Tensor
    t: Tensor
    """[n] each: the training regions, their own folds, and their warped values."""

    def error(self, features: Mapping[str, Tensor]) -> Tensor:
        """What an attacker of the undefended head would raise."""
        phi = self._clean
        alpha = self._alpha(self._ridge(phi.T @ phi, phi.T @ self.t))
        return (self._columns(features) @ alpha - self.t).abs().sum()

    def solve(self, tampered: Mapping[str, Tensor] | None) -> tuple[Tensor, Tensor]:
        """The coefficients [S] and the interval's margin, learned on tampered features if given.

        The margin comes from holding out each training fold in turn, as this head's own fold is
        held out. Leaving out single regions gives too narrow a one where folds are districts.
        """
        phi = self._whitened(tampered) if tampered else self._clean
        inner = [self.fold == number for number in torch.unique(self.fold)]
        grams = torch.stack([phi[i].T @ phi[i] for i in inner])
        moments = torch.stack([phi[i].T @ self.t[i] for i in inner])
        gram, moment = grams.sum(0), moments.sum(0)
        betas = self._ridge(gram - grams, moment - moments)
        errors = torch.cat(
            [self.t[i] - self._clean[i] @ b for i, b in zip(inner, betas, strict=True)]
        )
        level = min(1.0, COVERAGE * (1 + 1 / len(errors)))
        return self._alpha(self._ridge(gram, moment)), errors.abs().quantile(level)

    @cached_property
    def _clean(self) -> Tensor:
        return self._whitened(self.features)

    @cached_property
    def _root(self) -> Tensor:
        own = blend(self.kernels, self.weight, self.support, self.support)
        root: Tensor = cholesky(own + 1e-6 * torch.eye(len(own)).to(own))
        return root.T

    def _columns(self, features: Mapping[str, Tensor]) -> Tensor:
        own = {name: x.index_select(0, self.rows) for name, x in features.items()}
        inputs = [kernel.inputs(own) for kernel in self.kernels]
        return blend(self.kernels, self.weight, inputs, self.support)

    def _whitened(self, features: Mapping[str, Tensor]) -> Tensor:
        phi: Tensor = solve_triangular(self._root, self._columns(features), upper=True, left=False)
        return phi

    def _ridge(self, gram: Tensor, moment: Tensor) -> Tensor:
        factor = cholesky(gram + self.noise * torch.eye(gram.shape[-1]).to(gram))
        return torch.cholesky_solve(moment[..., None], factor)[..., 0]

    def _alpha(self, beta: Tensor) -> Tensor:
        alpha: Tensor = solve_triangular(self._root, beta[:, None], upper=True)[:, 0]
        return alpha
