"""Fits the heads. Whatever a head chooses, it chooses from its own training fold."""

from collections.abc import Mapping

import torch
from torch import Tensor

from ..predictor import Predictor
from ..settings import Settings
from .defence import Tamperer
from .gaussian_process import Heads, TargetHeads
from .kernels import kernels_for
from .marginal_likelihood import maximise_marginal_likelihood
from .solver import Solver
from .warp import Warp

LIKELIHOOD_REGIONS = 400
"""Known regions that kernel weights are chosen on."""
TRAINING_REGIONS = 10_000
"""Known regions that coefficients are fitted on: about twenty for each one."""
_SHRINKAGE = 30
"""Times `defence`, the noise that a defended head adds to its own estimate of it."""


def fit_heads(
    predictor: Predictor,
    targets: Mapping[str, Tensor],
    folds: Mapping[str, Tensor],
    settings: Settings,
) -> Predictor:
    """The predictor with one head for each target [N] and each of that target's folds [N]."""
    features, n = predictor.describe(predictor.counts), predictor.counts.regions
    kernels = kernels_for(settings.head, features)
    inputs = [kernel.inputs(features) for kernel in kernels]
    shuffled = torch.randperm(n, generator=torch.Generator().manual_seed(settings.seed))
    shuffled = shuffled.to(inputs[0].device)
    size = n if n <= settings.exact_regions else settings.exact_regions // 2
    support = [x[shuffled[:size]] for x in inputs]
    tamper = Tamperer(predictor, settings.defence) if settings.defence else None
    names = [kernel.name for kernel in kernels]

    def heads_of(y: Tensor, fold: Tensor) -> TargetHeads:
        known = shuffled[~y[shuffled].isnan()][:TRAINING_REGIONS]
        train = fold[known] != torch.unique(fold)[:, None]
        warp = Warp.fit(y[known], train, curved=settings.head != "ridge")
        t, few = warp.forward(y[known]).where(train, 0), slice(LIKELIHOOD_REGIONS)
        sample = zip(kernels, (x[known[few]] for x in inputs), strict=True)
        gram = torch.stack([kernel(x, x) for kernel, x in sample])
        chosen, solved = maximise_marginal_likelihood(gram, t[:, few], train[:, few]), []
        for h, weights in enumerate(chosen):
            weight, noise = weights[:-1], weights[-1] * (1 + _SHRINKAGE * settings.defence)
            rows = known[train[h]]
            solver = Solver(
                kernels, support, weight, noise, features, rows, fold[rows], t[h, train[h]]
            )
            solved.append(solver.solve(tamper(solver.error, len(rows)) if tamper else None))
        alpha, margin = map(torch.stack, zip(*solved, strict=True))
        return TargetHeads(dict(zip(names, chosen.T, strict=False)), alpha, margin, warp[:, 0])

    heads = Heads(
        dict(zip(names, kernels, strict=True)),
        dict(zip(names, support, strict=True)),
        {name: heads_of(y, folds[name]) for name, y in targets.items()},
    )
    assignment = {name: torch.unique(folds[name], return_inverse=True)[1] for name in targets}
    return predictor.with_heads(heads, assignment)
