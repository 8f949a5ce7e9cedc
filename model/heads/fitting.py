"""Fits the heads. Whatever a head chooses, it chooses from its own training fold."""

from collections.abc import Iterator, Mapping
from dataclasses import fields

import torch
from torch import Tensor

from ..predictor import Predictor
from .defence import Tamperer
from .gaussian_process import Heads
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


def fit_heads(predictor: Predictor, features: Mapping[str, Tensor], folds: Tensor) -> Heads:
    """One head for each target and each fold in its column of folds [N, T]."""
    settings, n = predictor.settings, len(folds)
    kernels = kernels_for(settings.head, features)
    inputs = [kernel.inputs(features) for kernel in kernels]
    shuffled = torch.randperm(n, generator=torch.Generator().manual_seed(settings.seed)).to(folds)
    size = n if n <= settings.exact_regions else settings.exact_regions // 2
    support = [x[shuffled[:size]] for x in inputs]
    tamper = Tamperer(predictor, settings.defence) if settings.defence else None

    def heads_of(y: Tensor, fold: Tensor) -> Iterator[dict[str, Tensor]]:
        """Each head's part of the buffers of `Heads`."""
        known = shuffled[~y[shuffled].isnan()][:TRAINING_REGIONS]
        train = fold[known] != torch.unique(fold)[:, None]
        warp = Warp.fit(y[known], train, curved=settings.head != "ridge")
        t, few = warp.forward(y[known]).where(train, 0), slice(LIKELIHOOD_REGIONS)
        sample = zip(kernels, (x[known[few]] for x in inputs), strict=True)
        gram = torch.stack([kernel(x, x) for kernel, x in sample])
        for h, chosen in enumerate(maximise_marginal_likelihood(gram, t[:, few], train[:, few])):
            weight, noise = chosen[:-1], chosen[-1] * (1 + _SHRINKAGE * settings.defence)
            rows = known[train[h]]
            solver = Solver(
                kernels, support, weight, noise, features, rows, fold[rows], t[h, train[h]]
            )
            alpha, margin = solver.solve(tamper(solver.error, len(rows)) if tamper else None)
            own = {f"warp_{field.name}": getattr(warp, field.name)[h, 0] for field in fields(warp)}
            yield own | {"weight": weight, "alpha": alpha, "margin": margin}

    parts: list[dict[str, Tensor]] = []
    assignment = torch.empty_like(folds)
    for column, y in enumerate(torch.tensor(predictor.city.observed.T, device=folds.device)):
        assignment[:, column] = len(parts) + torch.unique(folds[:, column], return_inverse=True)[1]
        parts += heads_of(y, folds[:, column])

    buffers = {name: torch.stack([part[name] for part in parts]) for name in parts[0]}
    buffers |= {f"support_{m}": x for m, x in enumerate(support)} | {"assignment": assignment}
    heads = Heads(settings.head)
    for name, buffer in buffers.items():
        heads.register_buffer(name, buffer)
    return heads
