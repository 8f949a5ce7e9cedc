"""From counts to relation graphs. No gradient passes through the choice of neighbours."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Literal, Self

import torch
from pydantic import Discriminator
from torch import Tensor
from torch.nn.functional import embedding, normalize

from ..data.counts import Counts
from ..data.regions import RegionState
from .graphs import GEOGRAPHY, Edges, Graphs

_BLOCK = 2**23
"""Elements of a temporary array."""

Candidates = tuple[Tensor, Tensor]
"""[n, c] each: some regions' similarities to others, and which those are."""


@dataclass(frozen=True)
class TripSimilarity:
    """Where a region's trips go (end 0), or come from (end 1)."""

    end: int
    sketch: int | None
    """The width of the count sketch into which a large city's columns are folded."""
    kind: Literal["trips"] = "trips"

    def __call__(self, counts: Counts, regions: RegionState) -> Tensor:
        n, values, width = counts.regions, counts.trips, self.sketch or counts.regions
        rows, columns = counts.pairs[self.end], counts.pairs[1 - self.end]
        if self.sketch:
            assert regions.slots is not None
            slot = regions.slots.index_select(0, columns)
            columns, values = slot % width, values * (1 - 2 * (slot // width % 2))
        return values.new_zeros(n * width).index_add(0, rows * width + columns, values).view(n, -1)


@dataclass(frozen=True, eq=False)
class TfIdf:
    table: str
    idf: Tensor
    kind: Literal["tf-idf"] = "tf-idf"

    @classmethod
    def fit(cls, table: str, counts: Counts) -> Self:
        present = (counts.values[table] > 0).sum(0)
        return cls(table, ((1 + counts.regions) / (1 + present)).log() + 1)

    def __call__(self, counts: Counts, regions: RegionState) -> Tensor:
        return counts.values[self.table] * self.idf


Similarity = Annotated[TripSimilarity | TfIdf, Discriminator("kind")]


@dataclass(frozen=True)
class Relations:
    """A graph of nearest regions for each similarity, and then one of borders."""

    similarities: dict[str, Similarity]
    neighbours: int
    edge_ramp: float

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.similarities, GEOGRAPHY)

    @torch.no_grad()
    def graphs(self, counts: Counts, regions: RegionState) -> Graphs:
        similar = self.most_similar(self.profiles(counts, regions), regions)
        return self.joined(similar, regions.borders, counts.regions)

    @torch.no_grad()
    def profiles(self, counts: Counts, regions: RegionState) -> dict[str, Tensor]:
        """Unit rows [N, F] whose inner products are each similarity."""
        return {name: normalize(s(counts, regions), dim=1) for name, s in self.similarities.items()}

    def most_similar(
        self, profiles: Mapping[str, Tensor], regions: RegionState
    ) -> dict[str, Candidates]:
        if (stored := regions.candidates) is None:
            return {name: nearest_rows(x, self.neighbours + 1) for name, x in profiles.items()}
        return {
            name: (_similarity_to(x, stored[name]), stored[name]) for name, x in profiles.items()
        }

    def joined(self, similar: Mapping[str, Candidates], borders: Tensor, regions: int) -> Graphs:
        edges = {name: self.nearest(*candidates) for name, candidates in similar.items()}
        edges[GEOGRAPHY] = borders, torch.ones_like(borders[0], dtype=torch.float32)
        return Graphs.normalised(edges, regions)

    def nearest(self, similarity: Tensor, candidates: Tensor) -> Edges:
        """Each row's top-k edges. Weights vanish at the cut, so ties there decide nothing."""
        similarity, chosen = similarity.topk(self.neighbours + 1)
        columns = candidates.gather(1, chosen).long()
        weights = ((similarity - similarity[:, -1:]) / self.edge_ramp).clamp(max=1)
        rows = torch.arange(len(columns), device=columns.device)[:, None].expand_as(columns)
        kept = weights > 0
        return torch.stack([rows[kept], columns[kept]]), weights[kept]


def nearest_rows(profile: Tensor, k: int) -> tuple[Tensor, Tensor]:
    """The similarities and indices [N, k] of each row's nearest other rows, a block at a time."""
    n = len(profile)
    similarity, columns = profile.new_empty(n, k), profile.new_empty(n, k, dtype=torch.long)
    step = min(n, max(_BLOCK // n, 256))
    scratch = profile.new_empty(step, n)
    for start in range(0, n, step):
        rows = slice(start, start + step)
        block = torch.mm(profile[rows], profile.T, out=scratch[: n - start])
        block.diagonal(start).fill_(-torch.inf)
        similarity[rows], columns[rows] = block.topk(k)
    return similarity, columns


def _similarity_to(profile: Tensor, candidates: Tensor) -> Tensor:
    """[N, c], each row's inner products with its candidates [N, c]."""
    step = max(_BLOCK // 32 // (candidates.shape[1] * profile.shape[1]), 1)
    blocks = zip(torch.split(profile, step), torch.split(candidates, step), strict=True)
    return torch.cat([embedding(others, profile) @ rows[..., None] for rows, others in blocks])[
        ..., 0
    ]
