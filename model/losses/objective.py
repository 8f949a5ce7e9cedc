"""What each encoder minimises. No target or reference district is in reach of it."""

from collections.abc import Mapping, Sequence

from torch import Generator, Tensor, nn

from ..encoders.encoding import Batch, Encoding
from ..features.graphs import DESTINATION, GEOGRAPHY, ORIGIN
from ..settings import Settings
from .contrastive import AdversarialContrast
from .summary import summarise
from .supervised import geography_loss, mobility_loss, similarity_loss


class SupervisedObjective(nn.Module):
    """Eq. 7-8 over the relations given. With `per_trip`, section 3.4 of the MVURE paper."""

    def __init__(self, relations: Sequence[str], per_trip: bool = False) -> None:
        super().__init__()
        self.relations, self.per_trip = relations, per_trip

    def forward(self, encoding: Encoding, batch: Batch, generator: Generator) -> Tensor:
        views = dict(zip(self.relations, encoding.views, strict=True))
        similarity = dict(zip(self.relations, batch.similarity, strict=True))
        loss = batch.similarity.new_zeros(())
        if GEOGRAPHY in views:
            loss = loss + geography_loss(views.pop(GEOGRAPHY), similarity[GEOGRAPHY], generator)
        if ORIGIN in views:
            ends = views.pop(ORIGIN), views.pop(DESTINATION)
            loss = loss + mobility_loss(*ends, batch.trips, self.per_trip)
        for table, view in views.items():
            loss = loss + similarity_loss(view, similarity[table])
        return loss


class EupasObjective(nn.Module):
    """Eq. 18 and the summary loss. mu's term is the optimiser's weight decay."""

    def __init__(
        self, features: Mapping[str, Tensor], relations: Sequence[str], settings: Settings
    ) -> None:
        super().__init__()
        self.settings = settings
        self.supervised = SupervisedObjective(relations)
        self.contrast = AdversarialContrast(settings)
        self.summary = summarise(features, settings.dimensions, settings.seed)

    def forward(self, encoding: Encoding, batch: Batch, generator: Generator) -> Tensor:
        s = self.settings
        summary = self.summary if batch.rows is None else self.summary[batch.rows]
        loss = s.summary_weight * (encoding.embedding - summary).square().sum(1).mean()
        if s.supervised:
            loss = loss + s.beta * self.supervised(encoding, batch, generator)
        if s.self_supervised:
            loss = loss + (1 - s.beta) * self.contrast(encoding, batch.similarity, generator)
        return loss
