"""The one differentiable path: counts -> features -> encoder -> embedding -> head -> prediction."""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor, nn

from .data.city import City
from .data.counts import Counts
from .encoders.encoding import FIRST_TABLE
from .encoders.eupas import EupasEncoder
from .encoders.mvure import MvureEncoder
from .features.graphs import Graphs, Relations
from .features.groups import Features
from .features.scalers import Frozen, restore
from .heads.gaussian_process import Heads
from .heads.kernels import EMBEDDING
from .settings import Settings
from .storage.checkpoint import Checkpoint

EMBEDDING_NORM = 2.0
"""Root mean square length. It suits a ridge regression at its usual penalty of 1."""


@dataclass(frozen=True)
class Answer:
    embedding: Tensor
    """[N, d]."""
    prediction: Tensor
    """[N, T]."""


class Predictor(nn.Module):
    """Training, serving, scenarios and attacks all call this."""

    def __init__(
        self,
        city: City,
        settings: Settings,
        device: torch.device,
        state: dict[str, Tensor] | None = None,
    ) -> None:
        """Without a state, fits the feature scalers to the city and starts an untrained encoder."""
        super().__init__()
        self.city, self.settings = city, settings
        self.counts = Counts.of(city, device)
        self.features = Features(city)
        self.relations = Relations(city, settings)
        self.scaler = Frozen()
        self.heads = Heads(settings.head)
        if state:
            restore(self, state)
        self.to(device)
        width = encoder_input(self.features(self.counts)).shape[1]
        encoder = EupasEncoder if settings.encoder == "eupas" else MvureEncoder
        self.encoder = encoder(width, FIRST_TABLE + len(city.tables) + 1, settings).to(device)

    @classmethod
    def restore(cls, checkpoint: Checkpoint, device: torch.device) -> Self:
        state = {name: torch.tensor(array) for name, array in checkpoint.weights.items()}
        frozen = {name: x for name, x in state.items() if not name.startswith("encoder.")}
        predictor = cls(checkpoint.city, checkpoint.settings, device, frozen)
        predictor.load_state_dict(state)
        return predictor.requires_grad_(False).eval()

    def graphs(self, counts: Counts) -> Graphs:
        graphs: Graphs = self.relations(counts)
        return graphs

    def describe(self, counts: Counts, graphs: Graphs | None = None) -> dict[str, Tensor]:
        """All that the heads may see: the feature groups and the embedding."""
        features: dict[str, Tensor] = self.features(counts)
        encoding = self.encoder(encoder_input(features), graphs or self.graphs(counts))
        return features | {EMBEDDING: self.scaler.centred(EMBEDDING, encoding.embedding)}

    def forward(self, counts: Counts, graphs: Graphs | None = None) -> Answer:
        """Pass `graphs` to hold the neighbours fixed. The served answer rebuilds them."""
        features = self.describe(counts, graphs)
        embedding = EMBEDDING_NORM * features[EMBEDDING]
        return Answer(embedding, self.heads(features) if self.city.targets else embedding[:, :0])

    def interval(self, prediction: Tensor) -> tuple[Tensor, Tensor]:
        """The 90% bounds around predictions [N, T]."""
        return self.heads.interval(prediction) if self.city.targets else (prediction, prediction)


def encoder_input(features: dict[str, Tensor]) -> Tensor:
    return torch.cat(list(features.values()), 1)
