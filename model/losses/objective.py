"""What each encoder minimises. No target or reference district is in reach of it."""

from collections.abc import Mapping

from torch import Generator, Tensor, nn

from ..encoders.encoding import DESTINATION, FIRST_TABLE, GEOGRAPHY, ORIGIN, Batch, Encoding
from ..settings import Settings
from .contrastive import AdversarialContrast
from .summary import summarise
from .supervised import geography_loss, mobility_loss, similarity_loss


class EupasObjective(nn.Module):
    """Eq. 18 and the summary loss. mu's term is the optimiser's weight decay."""

    def __init__(self, features: Mapping[str, Tensor], settings: Settings) -> None:
        super().__init__()
        self.settings = settings
        self.contrast = AdversarialContrast(settings)
        self.summary = summarise(features, settings.dimensions, settings.seed)

    def forward(self, encoding: Encoding, batch: Batch, generator: Generator) -> Tensor:
        s, views, similarity = self.settings, encoding.views, batch.similarity
        summary = self.summary if batch.rows is None else self.summary[batch.rows]
        loss = s.summary_weight * (encoding.embedding - summary).square().sum(1).mean()
        if s.supervised:
            loss = loss + s.beta * (
                geography_loss(views[GEOGRAPHY], similarity[GEOGRAPHY], generator)
                + mobility_loss(views[ORIGIN], views[DESTINATION], batch.trips)
                + similarity_loss(views[FIRST_TABLE:GEOGRAPHY], similarity[FIRST_TABLE:GEOGRAPHY])
            )
        if s.self_supervised:
            loss = loss + (1 - s.beta) * self.contrast(encoding, similarity, generator)
        return loss


class MvureObjective(nn.Module):
    """Section 3.4 of the MVURE paper."""

    def forward(self, encoding: Encoding, batch: Batch, generator: Generator) -> Tensor:
        views = encoding.views
        loss = mobility_loss(views[ORIGIN], views[DESTINATION], batch.trips, per_trip=True)
        if len(views) > FIRST_TABLE:
            tables = batch.similarity[FIRST_TABLE:GEOGRAPHY]
            loss = loss + similarity_loss(views[FIRST_TABLE:], tables)
        return loss
