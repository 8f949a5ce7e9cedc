"""Fits the heads. Whatever a head chooses, it chooses from its own training fold."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import torch
from torch import Tensor
from torch.linalg import cholesky, solve_triangular

from model.defence import tampered_features
from model.evidence import maximise_evidence
from model.head import Heads
from model.kernels import Kernel, blend, kernels_for
from model.predictor import Predictor
from model.warp import Warp

COVERAGE = 0.9
EVIDENCE_REGIONS = 400
"""Known regions that kernel weights are chosen on."""
REGIONS_PER_SUPPORT = 8
"""Past this many known regions for each support point, more add time and no accuracy."""
_SHRINKAGE = 40
"""Times `defence`, the noise that a defended head adds to its own estimate of it."""


@dataclass(frozen=True)
class _Head:
    """One target with one fold held out, and n training regions."""

    kernels: Sequence[Kernel]
    support: Sequence[Tensor]
    features: Mapping[str, Tensor]
    rows: Tensor
    fold: Tensor
    t: Tensor
    """[n] each: the training regions, their own folds, and their warped values."""
    weight: Tensor
    noise: Tensor
    warp: dict[str, Tensor]

    def columns(self, features: Mapping[str, Tensor]) -> Tensor:
        """[n, S]."""
        inputs = [kernel.inputs(features)[self.rows] for kernel in self.kernels]
        return blend(self.kernels, self.weight, inputs, self.support)

    def error(self, features: Mapping[str, Tensor]) -> Tensor:
        """What an attacker of the undefended head would raise."""
        alpha = self._alpha(self._ridge(self._whitened(self.features), self.t))
        return (self.columns(features) @ alpha - self.t).abs().sum()

    def fit(self, features: Mapping[str, Tensor]) -> dict[str, Tensor]:
        """This head's part of each buffer of `Heads`, learned from the given features.

        The margin comes from holding out each training fold in turn, as this head's own fold is
        held out. Leaving out single regions gives too narrow a one where folds are districts.
        """
        phi = self._whitened(features)
        clean = phi if features is self.features else self._whitened(self.features)
        inner = (self.fold == number for number in torch.unique(self.fold))
        errors = torch.cat([self.t[i] - clean[i] @ self._ridge(phi[~i], self.t[~i]) for i in inner])
        level = min(1.0, COVERAGE * (1 + 1 / len(errors)))
        return self.warp | {
            "weight": self.weight,
            "alpha": self._alpha(self._ridge(phi, self.t)),
            "margin": errors.abs().quantile(level),
        }

    @cached_property
    def _root(self) -> Tensor:
        own = blend(self.kernels, self.weight, self.support, self.support)
        root: Tensor = cholesky(own + 1e-6 * torch.eye(len(own)).to(own))
        return root.T

    def _whitened(self, features: Mapping[str, Tensor]) -> Tensor:
        """Ridge regression on these [n, S] is the subset of regressors.

        With every region in the support, that is the Gaussian process itself.
        """
        phi: Tensor = solve_triangular(self._root, self.columns(features), upper=True, left=False)
        return phi

    def _ridge(self, phi: Tensor, t: Tensor) -> Tensor:
        gram = phi.T @ phi
        gram.diagonal().add_(self.noise)
        return torch.cholesky_solve(phi.T @ t[:, None], cholesky(gram))[:, 0]

    def _alpha(self, beta: Tensor) -> Tensor:
        alpha: Tensor = solve_triangular(self._root, beta[:, None], upper=True)[:, 0]
        return alpha


def fit_heads(predictor: Predictor, features: Mapping[str, Tensor], folds: Tensor) -> Heads:
    """One head for each target and each fold in its column of folds [N, T]."""
    settings = predictor.settings
    kernels = kernels_for(settings.head, features)
    generator = torch.Generator().manual_seed(settings.seed)
    shuffled = torch.randperm(len(folds), generator=generator).to(folds)
    support = [kernel.inputs(features)[shuffled[: settings.exact_regions]] for kernel in kernels]

    def heads_of(y: Tensor, fold: Tensor) -> Iterator[_Head]:
        known = shuffled[~y[shuffled].isnan()][: REGIONS_PER_SUPPORT * settings.exact_regions]
        train = fold[known] != torch.unique(fold)[:, None]
        warp = Warp.fit(y[known], train, curved=settings.head != "ridge")
        t, few = warp.forward(y[known]).where(train, 0), slice(EVIDENCE_REGIONS)
        inputs = [kernel.inputs(features)[known[few]] for kernel in kernels]
        gram = torch.stack([kernel(x, x) for kernel, x in zip(kernels, inputs, strict=True)])
        for h, weight in enumerate(maximise_evidence(gram, t[:, few], train[:, few])):
            rows, noise = known[train[h]], weight[-1] * (1 + _SHRINKAGE * settings.defence)
            own = {f"warp_{f.name}": getattr(warp, f.name)[h, 0] for f in fields(warp)}
            yield _Head(
                kernels,
                support,
                features,
                rows,
                fold[rows],
                t[h, train[h]],
                weight[:-1],
                noise,
                own,
            )

    heads: list[_Head] = []
    assignment = []
    for y, fold in zip(
        torch.tensor(predictor.city.observed.T).to(folds.device), folds.T, strict=True
    ):
        assignment.append(len(heads) + fold.unique(return_inverse=True)[1])
        heads += heads_of(y, fold)
    seen = (
        tampered_features(predictor, [head.error for head in heads], settings.defence)
        if settings.defence
        else [features] * len(heads)
    )
    parts = [head.fit(x) for head, x in zip(heads, seen, strict=True)]

    fitted = Heads(settings.head)
    fitted.register_buffer("assignment", torch.stack(assignment, 1))
    for name in parts[0]:
        fitted.register_buffer(name, torch.stack([part[name] for part in parts]))
    for m, x in enumerate(support):
        fitted.register_buffer(f"support_{m}", x)
    return fitted
