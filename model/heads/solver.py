"""A head's linear algebra in its subset-of-regressors form: for tampered inputs or a large city."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor
from torch.linalg import cholesky, solve_triangular

from .kernels import Kernel, blend


@dataclass(frozen=True)
class Basis:
    """The whitened kernel columns of S support regions, on which the process is a ridge regression.

    With every region in the support, that is the Gaussian process itself.
    """

    kernels: Sequence[Kernel]
    support: Sequence[Tensor]
    weight: Tensor

    def __call__(self, features: Mapping[str, Tensor], rows: Tensor) -> Tensor:
        """[n, S]."""
        phi: Tensor = solve_triangular(
            self._root, self.columns(features, rows), upper=True, left=False
        )
        return phi

    def columns(self, features: Mapping[str, Tensor], rows: Tensor) -> Tensor:
        return blend(self.kernels, self.weight, self._inputs(features, rows), self.support)

    def left_over(self, features: Mapping[str, Tensor], rows: Tensor, phi: Tensor) -> Tensor:
        """[n], the prior variance that the support cannot express."""
        parts = zip(self.kernels, self.weight, self._inputs(features, rows), strict=True)
        prior = sum((w * kernel.diagonal(x) for kernel, w, x in parts), phi.new_ones(()))
        return (prior - phi.square().sum(1)).relu()

    def alpha(self, beta: Tensor) -> Tensor:
        """The coefficients [S] of the plain columns, from those of the whitened ones."""
        alpha: Tensor = solve_triangular(self._root, beta[:, None], upper=True)[:, 0]
        return alpha

    @cached_property
    def _root(self) -> Tensor:
        own = blend(self.kernels, self.weight, self.support, self.support)
        root: Tensor = cholesky(own + 1e-6 * torch.eye(len(own)).to(own))
        return root.T

    def _inputs(self, features: Mapping[str, Tensor], rows: Tensor) -> list[Tensor]:
        own = {name: x.index_select(0, rows) for name, x in features.items()}
        return [kernel.inputs(own) for kernel in self.kernels]


@dataclass(frozen=True)
class Ridge:
    phi: Tensor
    """[n, S], of the training regions."""
    penalty: Tensor

    def solve(self, t: Tensor) -> Tensor:
        """Coefficients [S, R] for values [n, R]."""
        return torch.cholesky_solve(self.phi.T @ t, self._factor)

    @property
    def gain(self) -> Tensor:
        """[S, n], from the values to the coefficients."""
        return torch.cholesky_solve(self.phi.T, self._factor)

    def variance(self, phi: Tensor) -> Tensor:
        """[m], the posterior variance of the mean at rows [m, S]."""
        return self.penalty * self._whitened(phi).square().sum(0)

    def leave_one_out(self, t: Tensor, phi: Tensor) -> tuple[Tensor, Tensor]:
        """The mean and its variance at each row of phi [n, S], without that training region.

        By Sherman and Morrison's formula. phi need not be the rows that were trained on.
        """
        beta = self.solve(t[:, None])[:, 0]
        own, asked = self._whitened(self.phi), self._whitened(phi)
        cross, rest = (own * asked).sum(0), (1 - own.square().sum(0)).clamp(min=1e-9)
        mean = phi @ beta - cross * (t - self.phi @ beta) / rest
        return mean, self.penalty * (asked.square().sum(0) + cross.square() / rest)

    @cached_property
    def _factor(self) -> Tensor:
        gram = self.phi.T @ self.phi
        factor: Tensor = cholesky(gram + self.penalty * torch.eye(len(gram)).to(gram))
        return factor

    def _whitened(self, phi: Tensor) -> Tensor:
        whitened: Tensor = solve_triangular(self._factor, phi.T, upper=False)
        return whitened
