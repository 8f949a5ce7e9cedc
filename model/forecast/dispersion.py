"""How far a region's counts stray from their forecast, beyond the error in the city's total."""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

from .signals import Signals

_PRIOR_EXCESS, _PRIOR_RELATIVE, _PRIOR_CELLS = 0.1, 0.05, 20
"""What a history too short to show otherwise gets, and the number of cells that it is worth."""


@dataclass(frozen=True, eq=False)
class Dispersion:
    """A count of mean m has the variance m (1 + excess) + m² v. Each field is [K]."""

    excess: Tensor
    """From events that come several at once."""
    lasting: Tensor
    passing: Tensor
    """The parts of v that carry over to later periods, and that do not."""
    shared: Tensor
    """The correlation of v's errors between neighbours."""

    @classmethod
    def fit(cls, signals: Signals, shares: Tensor, window: int) -> Self:
        """By the method of moments, on the fitted shares [K, N, O]."""
        panel = signals.panel
        ahead = torch.arange(panel.length, device=shares.device)[:, None] - signals.origins
        first, whole = (panel.filtered(((ahead >= 0) & (ahead < n)).float()) for n in (1, window))
        excess, relative = _moments(first, shares)
        if window == 1:
            lasting = relative / 2
        else:
            summed = _moments(whole, shares, excess)[1]
            lasting = ((window * summed - relative) / (window - 1)).clamp(relative / 10, relative)
        mean = shares * whole.sum(1, keepdim=True)
        weight = 1 / (1 + _PRIOR_RELATIVE * mean)
        both = torch.stack([weight * (whole - mean), weight * mean], -1)
        near = signals.places.views(both).get("neighbours", 0 * both) if both.numel() else both
        errors, means = (both * near).sum((1, 2)).unbind(-1)
        shared = (errors / (means + 1) / lasting).clamp(0, 0.6)
        return cls(excess, lasting, relative - lasting, shared)

    def covariance(self, horizon: int) -> Tensor:
        """[K, H, H], of a region's relative errors. What lasts builds up with the horizon."""
        steps = torch.arange(1, horizon + 1).to(self.lasting)
        lasting = self.lasting[:, None, None] * steps.minimum(steps[:, None]).sqrt()
        return lasting + self.passing[:, None, None] * torch.eye(horizon).to(steps)


def _moments(y: Tensor, shares: Tensor, excess: Tensor | None = None) -> tuple[Tensor, Tensor]:
    """The excess and v that fit the squared errors best. A given excess is held."""
    mean = (shares * y.sum(1, keepdim=True)).flatten(1).double()
    beyond = (y.flatten(1) - mean).square() - mean
    scale = 1 / (0.5 + mean + _PRIOR_RELATIVE * mean.square())
    columns = torch.stack([mean, mean.square(), beyond], 1) * scale[:, None]
    (aa, ab, at), (_, bb, bt), _ = (columns @ columns.mT).permute(1, 2, 0)
    aa, at = aa + _PRIOR_CELLS, at + _PRIOR_CELLS * _PRIOR_EXCESS
    bb, bt = bb + 10 * _PRIOR_CELLS, bt + 10 * _PRIOR_CELLS * _PRIOR_RELATIVE
    if excess is None:
        excess = ((at * bb - ab * bt) / (aa * bb - ab * ab)).clamp(0 * at, (at / aa).relu()).float()
    return excess, ((bt - ab * excess) / bb).clamp(min=1e-4).float()
