"""The one differentiable path: counts -> features -> encoder -> embedding -> head -> prediction."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import torch
from torch import Tensor, nn

from .data.counts import Counts
from .data.regions import RegionState, TargetRegions
from .encoders.encoder import Encoder
from .encoders.encoding import Encoding
from .features.graphs import Graphs
from .features.groups import EMBEDDING, Group, Inputs, features_of
from .features.relations import Relations
from .features.scalers import Scaler
from .forecast.forecaster import Forecaster
from .forecast.panel import Panel
from .forecast.places import Axes, Places
from .heads.distribution import Distribution
from .heads.gaussian_process import Heads
from .local.clean_pass import CleanPass
from .storage.checkpoint import Checkpoint
from .storage.tensors import Stored
from .storage.tree import Tree
from .transfer.network import Transfer

EMBEDDING_NORM = 2.0
"""Root mean square length. It suits a ridge regression at its usual penalty of 1."""

Names = Sequence[str] | None
"""The targets to answer for. None is all."""


@dataclass(frozen=True)
class Forecasters:
    axes: dict[str, Axes]
    """Of the profile and of the embedding: the prior for a region with few events."""
    spans: tuple[Forecaster, ...]
    """One for each group of targets whose histories share a span."""
    backtests: tuple[tuple[Forecaster, ...], ...] = ()
    """For each group, those of its backtest: one for each origin, fitted on what came before it."""

    def served(self, target: str) -> Forecaster:
        return next(forecaster for forecaster in self.spans if target in forecaster.targets)

    def backtest(self, target: str) -> tuple[Forecaster, ...]:
        for fitted in self.backtests:
            if fitted and target in fitted[0].targets:
                return fitted
        raise _STORED.damaged(f"the backtest of {target!r}")


@dataclass(frozen=True)
class Weights:
    """All that was learnt and is tied to no region, with its recipe."""

    features: dict[str, Group]
    relations: Relations
    encoder: Encoder
    embedding: Scaler
    heads: Heads
    forecasters: Forecasters
    thin: float = 0.0
    """The features count little of a pair with fewer trips."""
    transfer: Transfer | None = None


@dataclass(frozen=True)
class Answer:
    embedding: Tensor
    """[N, d]."""
    targets: Distribution
    names: tuple[str, ...]
    """Of its columns."""

    def of(self, target: str) -> Distribution:
        return self.targets.column(self.names.index(target))

    def detach(self) -> "Answer":
        return Answer(self.embedding.detach(), self.targets.detach(), self.names)


@dataclass(frozen=True)
class _State:
    weights: Weights
    regions: RegionState


_STORED = Stored(_State, "The checkpoint's model is damaged: it lacks weights for {}. Train again.")


@dataclass(frozen=True, eq=False)
class Predictor:
    """Training, serving, scenarios and attacks all call this. Calling it fits nothing."""

    weights: Weights
    regions: RegionState
    counts: Counts
    """The city's own."""

    def __post_init__(self) -> None:
        weights, regions = self.weights, self.regions
        flows = [g.measure.bases for g in weights.features.values() if g.measure.kind == "flows"]
        parts: list[tuple[Iterable[str], Container[str]]] = [
            (flows, regions.flow_bases),
            (weights.encoder.architecture.inputs, weights.features),
            (weights.heads.targets, regions.targets),
            (weights.heads.kernels, weights.heads.support),
            *((weights.heads.kernels, t.weights) for t in weights.heads.targets.values()),
        ]
        for needed, held in parts:
            if lacking := [name for name in needed if name not in held]:
                raise _STORED.damaged(lacking[0])

    @classmethod
    def restore(cls, checkpoint: Checkpoint, device: torch.device) -> Self:
        state = _STORED.restore(checkpoint.predictor, device)
        predictor = cls(state.weights, state.regions, Counts.of(checkpoint.city, device))
        try:
            _ = predictor._encoder
        except RuntimeError:
            raise _STORED.damaged("the encoder") from None
        return predictor

    def stored(self) -> Tree:
        return _STORED.tree(_State(self.weights, self.regions))

    def with_heads(self, heads: Heads, targets: dict[str, TargetRegions]) -> Self:
        weights = replace(self.weights, heads=heads)
        return replace(self, weights=weights, regions=replace(self.regions, targets=targets))

    def with_forecasters(self, forecasters: Forecasters) -> Self:
        return replace(self, weights=replace(self.weights, forecasters=forecasters))

    def graphs(self, counts: Counts) -> Graphs:
        return self.weights.relations.graphs(counts, self.regions)

    def features(self, counts: Counts, regions: RegionState) -> dict[str, Tensor]:
        own = features_of(self.weights.features, counts, regions, self.weights.thin)
        transfer = self.weights.transfer
        return own | transfer(Inputs(counts, regions)) if transfer else own

    def encode(self, features: Mapping[str, Tensor], graphs: Graphs, *part: object) -> Encoding:
        """`part` is for a patch: the rows to return, and their surroundings."""
        x = self.weights.encoder.architecture.joined(features)
        encoding: Encoding = self._encoder(x, graphs, *part)
        return encoding

    def describe(self, counts: Counts, graphs: Graphs | None = None) -> dict[str, Tensor]:
        """All that the heads may see: the feature groups and the embedding."""
        features = self.features(counts, self.regions)
        encoding = self.encode(features, graphs or self.graphs(counts))
        return features | {EMBEDDING: self.weights.embedding(encoding.embedding)}

    def answer(
        self, features: Mapping[str, Tensor], rows: Tensor | None = None, targets: Names = None
    ) -> Answer:
        """From the description of all regions, or of these."""
        names = tuple(self.weights.heads.targets if targets is None else targets)
        own = self.regions.targets
        regions = {name: own[name] if rows is None else own[name].at(rows) for name in names}
        found = self.weights.heads(features, regions)
        return Answer(EMBEDDING_NORM * features[EMBEDDING], found, names)

    def __call__(
        self, counts: Counts, graphs: Graphs | None = None, targets: Names = None
    ) -> Answer:
        """Pass `graphs` to hold the neighbours fixed. The served answer rebuilds them."""
        return self.answer(self.describe(counts, graphs), None, targets)

    def region(self, counts: Counts, row: int, target: str, graphs: Graphs | None = None) -> Answer:
        """The same for one region, which spares the heads all the others."""
        rows = counts.pairs.new_tensor([row])
        features = {name: x[rows] for name, x in self.describe(counts, graphs).items()}
        return self.answer(features, rows, [target])

    def places(self, counts: Counts) -> Places:
        features = self.describe(counts)
        bases = {name: axes(features) for name, axes in self.weights.forecasters.axes.items()}
        return Places(counts.regions, self.regions.borders, self.regions.areas, bases)

    def forecast(self, counts: Counts, panel: Panel) -> Tensor:
        """[K, N, H], the expected counts. Gradients reach both the history and the inputs."""
        (forecaster,) = (f for f in self.weights.forecasters.spans if f.targets == panel.targets)
        return forecaster(panel, self.places(counts))

    @cached_property
    def clean(self) -> Answer:
        """The answer on the city's own counts."""
        return self.answer(self.description)

    @cached_property
    def description(self) -> dict[str, Tensor]:
        """Of the city's own counts."""
        return self.describe(self.counts)

    @property
    def works_in_parts(self) -> bool:
        """A large city keeps candidates for each region's neighbours, so a change stays local."""
        large = self.regions.candidates is not None
        return large and self.weights.encoder.architecture.kind == "eupas"

    @cached_property
    def clean_pass(self) -> CleanPass:
        return CleanPass.of(self)

    @cached_property
    def _encoder(self) -> nn.Module:
        return self.weights.encoder.module()
