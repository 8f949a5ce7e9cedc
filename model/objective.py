"""What each encoder minimises. No target or reference district is in reach of it."""

from torch import Generator, Tensor, nn

from model.contrastive import AdversarialContrast
from model.encoding import DESTINATION, FIRST_TABLE, GEOGRAPHY, ORIGIN, Batch, Encoding
from model.settings import Settings
from model.supervised import geography_loss, mobility_loss, similarity_loss


class EupasObjective(nn.Module):
    """Eq. 18, but for mu's term, which is the optimiser's weight decay."""

    def __init__(self, features: int, settings: Settings) -> None:
        super().__init__()
        self.settings = settings
        self.contrast = AdversarialContrast(settings)
        self.decoder = nn.Linear(settings.dimensions, features)

    def forward(self, encoding: Encoding, x: Tensor, batch: Batch, generator: Generator) -> Tensor:
        s, views, similarity = self.settings, encoding.views, batch.similarity
        loss = x.new_zeros(())
        if s.supervised:
            loss = loss + s.beta * (
                s.geography_weight
                * geography_loss(views[GEOGRAPHY], similarity[GEOGRAPHY], generator)
                + mobility_loss(views[ORIGIN], views[DESTINATION], batch.trips)
                + similarity_loss(views[FIRST_TABLE:GEOGRAPHY], similarity[FIRST_TABLE:GEOGRAPHY])
            )
        if s.self_supervised:
            loss = loss + (1 - s.beta) * self.contrast(encoding, similarity, generator)
        if s.reconstruction_weight:
            # Cosine similarities discard volume, which is most of what predicts a count.
            error = (self.decoder(encoding.embedding) - x).square().sum(1).mean()
            loss = loss + s.reconstruction_weight * error
        return loss


class MvureObjective(nn.Module):
    """Section 3.4 of the MVURE paper."""

    def forward(self, encoding: Encoding, x: Tensor, batch: Batch, generator: Generator) -> Tensor:
        views = encoding.views
        loss = mobility_loss(views[ORIGIN], views[DESTINATION], batch.trips, per_trip=True)
        if len(views) > FIRST_TABLE:
            tables = batch.similarity[FIRST_TABLE:GEOGRAPHY]
            loss = loss + similarity_loss(views[FIRST_TABLE:], tables)
        return loss
