"""The one differentiable path on some regions, with what the others send them held fixed."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from ..encoders.encoding import Surroundings
from ..features.graphs import GEOGRAPHY, Graphs
from ..features.groups import EMBEDDING
from ..predictor import Answer, Predictor
from .excerpt import Excerpt, places
from .neighbours import Neighbours


@dataclass(frozen=True, eq=False)
class Patch:
    predictor: Predictor
    rows: Tensor
    """[n], beginning with the regions that its excerpts hold whole."""
    graphs: Graphs
    around: Surroundings
    clean: dict[str, Tensor]
    """The features of its rows on the city's own counts."""

    @classmethod
    def of(cls, predictor: Predictor, rows: Tensor, neighbours: Mapping[str, Neighbours]) -> Self:
        clean = predictor.clean_pass
        city, n = clean.graphs, len(rows)
        place, k = places(rows, city.regions), torch.arange(len(city.relations)).to(rows)
        nodes = (k[:, None] * city.regions + rows).flatten()
        entries = city.rows.entries(nodes)
        (start, end), weights = city.edges[:, entries], city.weights[entries]
        owner = start // city.regions * n + place[start % city.regions]
        leaves = place[end % city.regions] < 0

        borders = (start // city.regions == city.relations.index(GEOGRAPHY)) & (start != end)
        edges = {name: relation.edges(rows) for name, relation in neighbours.items()}
        edges[GEOGRAPHY] = city.edges[:, entries[borders]] % city.regions, weights[borders] ** 0
        for name, (pairs, values) in edges.items():
            inside = place[pairs[1]] >= 0
            edges[name] = place[pairs[:, inside]], values[inside]

        start, end, owner, weights = (x[leaves] for x in (start, end, owner, weights))
        unnormalised = weights * (city.degrees[start] * city.degrees[end]).sqrt()
        further = weights.new_zeros(len(nodes)).index_add(0, owner, unnormalised)
        graphs = Graphs.normalised(edges, n, further)
        weights = weights * (city.degrees[start] / graphs.degrees[owner]).sqrt()
        starts = torch.searchsorted(owner, torch.arange(len(nodes)).to(owner))
        messages = tuple(
            embedding_bag(end, e, starts, mode="sum", per_sample_weights=weights).view(
                len(k), n, -1
            )
            for e in clean.layers
        )
        features = {name: x[rows] for name, x in clean.features.items()}
        return cls(predictor, rows, graphs, Surroundings(messages, clean.fusion), features)

    def __call__(
        self, own: Mapping[str, Tensor], target: str, answered: int | None = None
    ) -> Answer:
        """For its first rows, or all. `own` are the features of the regions that have changed."""
        features = {name: torch.cat([x, self.clean[name][len(x) :]]) for name, x in own.items()}
        first = torch.arange(answered or len(self.rows)).to(self.rows)
        embedding = self.predictor.encode(features, self.graphs, first, self.around).embedding
        features = {name: x[: len(first)] for name, x in features.items()}
        features[EMBEDDING] = self.predictor.weights.embedding(embedding)
        return self.predictor.answer(features, self.rows[first], [target])


def whole_features(predictor: Predictor, excerpt: Excerpt) -> dict[str, Tensor]:
    features = predictor.features(excerpt, predictor.regions.at(excerpt.rows))
    return {name: x[: excerpt.whole] for name, x in features.items()}
