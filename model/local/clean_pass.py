"""What one pass over the unchanged city leaves for later changes to start from."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import torch
from scipy.spatial import KDTree
from torch import Tensor

from ..features.graphs import Graphs
from ..features.groups import EMBEDDING, with_thinned_trips
from .excerpt import CountIndex
from .neighbours import Neighbours

if TYPE_CHECKING:
    from ..predictor import Predictor


@dataclass(frozen=True, eq=False)
class CleanPass:
    index: CountIndex
    features: dict[str, Tensor]
    """With the embedding."""
    neighbours: dict[str, Neighbours]
    graphs: Graphs
    layers: tuple[Tensor, ...]
    """[K N, d] each, what enters each graph layer."""
    fusion: Tensor
    by_likeness: Tensor
    """[N], an order in which regions near each other have like embeddings."""

    @classmethod
    def of(cls, predictor: "Predictor") -> Self:
        weights, counts, regions = predictor.weights, predictor.counts, predictor.regions
        relations = weights.relations
        profiles = relations.profiles(counts, regions)
        similar = relations.most_similar(profiles, regions)
        graphs = relations.joined(similar, regions.borders, counts.regions)
        features = predictor.features(counts, regions)
        encoding = predictor.encode(features, graphs)
        assert encoding.fusion is not None
        return cls(
            CountIndex.of(counts, with_thinned_trips(counts, weights.thin)),
            features | {EMBEDDING: weights.embedding(encoding.embedding)},
            {name: Neighbours.of(relations, x, *similar[name]) for name, x in profiles.items()},
            graphs,
            tuple(e.flatten(0, 1).contiguous() for e in encoding.layers),
            encoding.fusion,
            counts.pairs.new_tensor(KDTree(encoding.embedding.numpy(force=True)).indices),
        )

    def reach(self, sources: Tensor, size: int) -> Tensor:
        """The regions, at most `size`, that get most of some signal [K, N] through the layers."""
        graphs, signal = self.graphs, sources.flatten()
        for _ in self.layers:
            nodes = _strongest(signal, size)
            entries = graphs.rows.entries(nodes)
            start, end = graphs.edges[:, entries]
            signal = signal.index_add(0, end, graphs.weights[entries] * signal[start])
        return _strongest(signal.view_as(sources).sum(0), size)


def _strongest(signal: Tensor, size: int) -> Tensor:
    nodes = signal.nonzero()[:, 0]
    return nodes[torch.topk(signal[nodes], min(size, len(nodes)), sorted=False).indices]
