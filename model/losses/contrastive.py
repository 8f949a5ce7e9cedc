"""The adversarial contrastive module: Algorithms 1-3 and Eq. 9-17. Embeddings are [K, n, d]."""

from collections.abc import Callable

import torch
from torch import Generator, Tensor, nn
from torch.nn.functional import normalize

from ..encoders.encoding import Encoding
from ..settings import Settings

_DROPOUT = 0.5
_REFINEMENT = 0.25
"""Of psi, for Eq. 11. A whole step overshoots, and can end with a larger divergence than Eq. 9."""


def perturb(e: Tensor, sigma: float, eta: float, generator: Generator) -> Tensor:
    """Algorithm 1: Gaussian noise on a random half of the coordinates."""
    noise = torch.randn(e.shape, generator=generator, device=e.device)
    return e + eta * sigma * noise * _mask(e, generator)


def devcopy(anchors: Tensor, augmented: Tensor, psi: float, tau: float) -> Tensor:
    """Algorithm 2: a positive far from its anchor (Eq. 9) that keeps its meaning (Eq. 10-11)."""
    keys = _unit(augmented.detach())
    moved = anchors - psi * _ascent(lambda x: -info_nce(_unit(x), keys, keys, None, tau), anchors)
    meaning = log_conditional(anchors.detach())

    def divergence(x: Tensor) -> Tensor:
        log_p = log_conditional(x)
        return (log_p.exp() * (log_p - meaning)).sum()

    refined = moved - _REFINEMENT * psi * _ascent(divergence, moved)
    # Both steps are sideways, which lengthens the vector, and only its direction is meant to move.
    length: Tensor = anchors.detach().norm(dim=-1, keepdim=True)
    return _unit(refined) * length


def trickster(anchors: Tensor, similarity: Tensor, epsilon: float) -> Tensor:
    """Algorithm 3: a negative within epsilon of its anchor that explains S worst (Eq. 12-14)."""
    return anchors - epsilon * _ascent(lambda x: log_likelihood(x, similarity), anchors)


def log_conditional(x: Tensor) -> Tensor:
    """log P(. | X) [K, n, n]: the row softmax of the cosines of X's rows."""
    unit = _unit(x)
    return (unit @ unit.mT).log_softmax(-1)


def log_likelihood(x: Tensor, similarity: Tensor) -> Tensor:
    """log P(S | X), scored against the row-normalised S."""
    return (normalize(similarity, 1, -1) * log_conditional(x)).sum()


def info_nce(
    anchors: Tensor, positives: Tensor, others: Tensor, hard: Tensor | None, tau: float
) -> Tensor:
    """The negative of Eq. 15-16 on unit rows. Z' is `others` and each anchor's `hard` negative.

    `positives` may have a further leading axis, which the result keeps.
    """
    anchors = anchors / tau
    log_z = (anchors @ others.mT).logsumexp(-1)
    if hard is not None:
        log_z = log_z.logaddexp((anchors * hard).sum(-1))
    return (log_z - (anchors * positives).sum(-1)).mean((-2, -1))


class AdversarialContrast(nn.Module):
    """L_acl, Eq. 17."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.settings = settings
        self.project_positive = nn.Linear(settings.dimensions, settings.dimensions)
        self.project_negative = nn.Linear(settings.dimensions, settings.dimensions)

    def forward(self, encoding: Encoding, similarity: Tensor, generator: Generator) -> Tensor:
        s, anchors, e = self.settings, encoding.anchors, encoding.convolved
        # The paper's ablation swaps Algorithm 1 for a standard augmentation: feature masking.
        x = perturb(e, s.sigma, s.eta, generator) if s.augmentation else e * _mask(e, generator)
        positive = z = _unit(x)
        negative = None
        if s.devcopy:
            positive = _unit(self.project_positive(devcopy(anchors, x, s.psi, s.tau)))
        if s.trickster:
            negative = _unit(self.project_negative(trickster(anchors, similarity, s.epsilon)))
        minus, plus = info_nce(_unit(anchors), torch.stack([z, positive]), z, negative, s.tau)
        loss: Tensor = s.alpha * minus + (1 - s.alpha) * plus
        return loss


def _ascent(objective: Callable[[Tensor], Tensor], x: Tensor) -> Tensor:
    """The objective's gradient at x, with unit length for each region, as a constant."""
    x = x.detach().requires_grad_()
    with torch.enable_grad():
        return normalize(torch.autograd.grad(objective(x), x)[0], dim=-1, eps=1e-20)


def _unit(x: Tensor) -> Tensor:
    return x * (x.square().sum(-1, keepdim=True) + 1e-12).rsqrt()


def _mask(e: Tensor, generator: Generator) -> Tensor:
    return torch.rand(e.shape, generator=generator, device=e.device) >= _DROPOUT
