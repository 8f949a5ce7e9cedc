"""Fits the heads. Whatever a head chooses, it chooses from its own training fold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields

import torch
from torch import Tensor

from model.head import BLOCK, Heads
from model.kernels import Kernel, kernels_for
from model.settings import Settings
from model.warp import Warp

COVERAGE = 0.9
EVIDENCE_REGIONS = 512
STEPS = 20
PRIOR = 0.3
"""Precision of the Gaussian prior on each log weight."""
NOISE = 0.15


@dataclass(frozen=True)
class Basis:
    """M kernels, with each one's inputs [N, F] for every region."""

    kernels: Sequence[Kernel]
    inputs: Sequence[Tensor]

    def gram(self, rows: Tensor, columns: Tensor) -> Tensor:
        """[M, rows, columns]."""
        pairs = zip(self.kernels, self.inputs, strict=True)
        return torch.stack([kernel(x[rows], x[columns]) for kernel, x in pairs])


@torch.no_grad()
def fit_heads(
    features: Mapping[str, Tensor], observed: Tensor, folds: Tensor, settings: Settings
) -> Heads:
    """One head for each column of observed [N, T] and each fold in its column of folds [N, T]."""
    kernels = kernels_for(settings.head, features)
    basis = Basis(kernels, [kernel.inputs(features).double() for kernel in kernels])
    generator = torch.Generator().manual_seed(settings.seed)
    shuffled = torch.randperm(len(observed), generator=generator).to(observed.device)
    support = shuffled[: settings.exact_regions]

    masks, warps, values, weights, assignment = [], [], [], [], []
    for y, fold in zip(observed.T, folds.T, strict=True):
        names, head = fold.unique(return_inverse=True)
        train = (fold != names[:, None]) & ~y.isnan()
        warp = Warp.fit(y, train, curved=settings.head != "ridge")
        t = warp.forward(y).where(train, 0)
        sample = shuffled[~y[shuffled].isnan()][:EVIDENCE_REGIONS]
        weights.append(
            _maximise_evidence(basis.gram(sample, sample), t[:, sample], train[:, sample])
        )
        assignment.append(head + sum(len(mask) for mask in masks))
        masks.append(train)
        warps.append(warp)
        values.append(t)
    weight, noise = torch.cat(weights).split([len(kernels), 1], 1)
    alpha, margin = _solve(basis, support, weight, noise, torch.cat(values), torch.cat(masks))

    buffers = {"assignment": torch.stack(assignment, 1), "weight": weight, "alpha": alpha}
    buffers |= {"bias": alpha.sum(1), "margin": margin}
    buffers |= {f"support_{m}": x[support] for m, x in enumerate(basis.inputs)}
    for field in fields(Warp):
        buffers[f"warp_{field.name}"] = torch.cat([getattr(w, field.name) for w in warps])[:, 0]
    heads = Heads(settings.head)
    for name, buffer in buffers.items():
        heads.register_buffer(name, buffer.contiguous())
    return heads


def _maximise_evidence(gram: Tensor, t: Tensor, train: Tensor) -> Tensor:
    """Kernel weights and noise [H, M + 1] by marginal likelihood (Rasmussen and Williams, Eq. 5.9).

    gram [M, n, n]; t and train [H, n]. Held-out regions become rows of the identity.
    """
    m, n = len(gram), gram.shape[1]
    spread = (gram.diagonal(dim1=1, dim2=2).mean(1) - gram.mean((1, 2))).clamp(min=1e-3)
    eye = torch.eye(n, device=gram.device, dtype=gram.dtype)
    parts = torch.cat([gram / spread[:, None, None], eye[None]]).flatten(1)
    both = train[:, :, None] & train[:, None]
    start = gram.new_tensor([1 / m] * m + [NOISE]).log()
    theta = start.repeat(len(t), 1)
    optimiser = torch.optim.Adam([theta], betas=(0.7, 0.95))
    for step in range(STEPS):
        w = theta.exp()
        covariance = ((w @ parts).view(-1, n, n) + 1).where(both, eye)
        inverse = torch.cholesky_inverse(torch.linalg.cholesky(covariance))
        alpha = inverse @ t[..., None]
        slope = (inverse.baddbmm(alpha, alpha.mT, alpha=-1) * both).flatten(1) @ parts.T
        theta.grad = slope * w / 2 + PRIOR * (theta - start)
        optimiser.param_groups[0]["lr"] = 0.25 * (1 - 0.8 * step / STEPS)
        optimiser.step()
    return theta.exp() / torch.cat([spread, spread.new_ones(1)])


def _solve(
    basis: Basis, support: Tensor, weight: Tensor, noise: Tensor, t: Tensor, train: Tensor
) -> tuple[Tensor, Tensor]:
    """Coefficients [H, S] and interval margins [H], by the subset of regressors.

    That is ridge regression on the whitened kernel columns of the support, and equals the
    Gaussian process when the support holds every region.
    """
    alphas, margins = [], []
    own = basis.gram(support, support)
    eye = torch.eye(len(support), device=own.device, dtype=own.dtype)
    for w, s2, y, mask in zip(weight, noise, t, train, strict=True):
        root = torch.linalg.cholesky(torch.tensordot(w, own, 1) + 1 + 1e-6 * eye)
        rows = mask.nonzero()[:, 0]
        columns = torch.cat(
            [torch.tensordot(w, basis.gram(b, support), 1) + 1 for b in rows.split(BLOCK)]
        )
        phi = torch.linalg.solve_triangular(root.T, columns, upper=True, left=False)
        factor = torch.linalg.cholesky(phi.T @ phi + s2 * eye)
        beta = torch.cholesky_solve(phi.T @ y[rows, None], factor)
        leverage = torch.linalg.solve_triangular(factor, phi.T, upper=False).square().sum(0)
        left_out = (y[rows] - (phi @ beta)[:, 0]) / (1 - leverage)
        level = min(1.0, COVERAGE * (1 + 1 / len(rows)))
        margins.append(left_out.abs().quantile(level, interpolation="higher"))
        alphas.append(torch.linalg.solve_triangular(root.T, beta, upper=True)[:, 0])
    return torch.stack(alphas), torch.stack(margins)
