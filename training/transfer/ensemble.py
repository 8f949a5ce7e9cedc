"""The networks that pretraining learns. Each leaves out some cities, to be tested there."""

import torch
from torch import Generator, Tensor, nn

from eupas.model.encoders.encoding import Batch, Encoding
from eupas.model.features.graphs import DESTINATION, GEOGRAPHY, ORIGIN
from eupas.model.losses.contrastive import AdversarialContrast
from eupas.model.losses.objective import SupervisedObjective
from eupas.model.settings import Settings

MEMBERS, HIDDEN = 6, 64
_DROPOUT = 0.3
_SLOPE_RATE = 4
"""The slopes on the volumes start at zero and end near one, so they must move faster."""
_PAPERS = Settings(dimensions=32)
_RELATIONS = (ORIGIN, DESTINATION, GEOGRAPHY)
"""Every table shares one further relation."""


class Ensemble(nn.Module):
    def __init__(self, features: int, volumes: int, targets: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(features, MEMBERS * HIDDEN)
        self.to_targets = nn.Parameter(torch.randn(MEMBERS, HIDDEN, targets) / 80)
        self.unscaled_slopes = nn.Parameter(torch.zeros(MEMBERS, volumes, targets))
        self.intercepts = nn.Parameter(torch.zeros(MEMBERS, 1, targets))

    @property
    def slopes(self) -> Tensor:
        return _SLOPE_RATE * self.unscaled_slopes

    def units(self, x: Tensor, generator: Generator | None = None) -> Tensor:
        """[n, MEMBERS x HIDDEN]. With a generator, some features are dropped, as in training."""
        if generator:
            kept = torch.rand(x.shape, generator=generator, device=x.device) >= _DROPOUT
            x = x * kept / (1 - _DROPOUT)
        units: Tensor = self.hidden(x).relu()
        return units

    def forward(self, x: Tensor, volumes: Tensor, generator: Generator | None = None) -> Tensor:
        """[MEMBERS, n, T]."""
        units = self.units(x, generator).view(-1, MEMBERS, HIDDEN).transpose(0, 1)
        return units @ self.to_targets + volumes @ self.slopes + self.intercepts


class PapersObjective(nn.Module):
    """Eq. 18 on a projection of the hidden units, so that a city teaches even with no target."""

    def __init__(self) -> None:
        super().__init__()
        self.projection = nn.Linear(MEMBERS * HIDDEN, _PAPERS.dimensions)
        self.h = nn.Parameter(1 + 0.5 * torch.randn(len(_RELATIONS) + 1, 1, _PAPERS.dimensions))
        self.contrast = AdversarialContrast(_PAPERS)

    def forward(
        self, units: Tensor, relations: tuple[str, ...], batch: Batch, generator: Generator
    ) -> Tensor:
        e = self.projection(units)
        views = e * self.h[[_RELATIONS.index(r) if r in _RELATIONS else -1 for r in relations]]
        encoding = Encoding(e, views, views, views)
        supervised = SupervisedObjective(relations)(encoding, batch, generator)
        contrast = self.contrast(encoding, batch.similarity, generator)
        loss: Tensor = _PAPERS.beta * supervised + (1 - _PAPERS.beta) * contrast
        return loss


def taught(places: Tensor) -> Tensor:
    """[MEMBERS, C], true where a member learns from a city's targets."""
    folds = min(int(places.max()) + 1, MEMBERS)
    return (places % folds != torch.arange(MEMBERS)[:, None] % folds) | (folds == 1)
