"""The relation graphs: origin, destination, one per category table, and geography."""

import warnings
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding, normalize
from torch_geometric import EdgeIndex
from torch_geometric.nn.conv.gcn_conv import gcn_norm
from torch_geometric.utils import add_self_loops, to_undirected

from ..data.city import City
from ..data.counts import Counts
from ..data.neighbours import neighbour_matrix
from ..settings import Settings
from .scalers import Frozen

_SKETCH = 256
_CANDIDATES = 3
"""Candidates that a large city keeps for each neighbour it needs."""
_BLOCK = 2**23
"""Elements of a temporary array."""
_DENSE_REGIONS = 512

# torch says this of every CSR tensor, and EdgeIndex makes one for each product.
warnings.filterwarnings("ignore", "Sparse (CSR tensor support|invariant checks)", UserWarning)


@dataclass(frozen=True, eq=False)
class Graphs:
    """K graphs as one: region i of relation k is node k N + i."""

    edges: Tensor
    """[2, E], symmetric, with self-loops, sorted by row."""
    weights: Tensor
    """[E], D^-1/2 A D^-1/2."""
    relations: int
    regions: int

    def propagate(self, x: Tensor) -> Tensor:
        """The normalised adjacency times x [K, N, d]."""
        if self.regions <= _DENSE_REGIONS:
            return self._dense @ x
        product: Tensor = self._sparse.matmul(x.flatten(0, 1), self.weights)
        return product.view_as(x)

    def of_relation(self, k: int) -> Tensor:
        return self._by_relation[k]

    @cached_property
    def _by_relation(self) -> list[Tensor]:
        relation = self.edges[0] // self.regions
        return [self.edges[:, relation == k] % self.regions for k in range(self.relations)]

    @cached_property
    def _dense(self) -> Tensor:
        k, n = self.relations, self.regions
        dense = self.weights.new_zeros(k * n, n)
        dense[self.edges[0], self.edges[1] % n] = self.weights
        return dense.view(k, n, n)

    @cached_property
    def _sparse(self) -> EdgeIndex:
        size = (self.relations * self.regions,) * 2
        return EdgeIndex(self.edges, sparse_size=size, sort_order="row", is_undirected=True)


class Relations(Frozen):
    """Builds the graphs from counts. No gradient passes through the choice of neighbours."""

    def __init__(self, city: City, settings: Settings) -> None:
        super().__init__()
        self._city, self._settings = city, settings
        self._exact = len(city) <= settings.exact_regions

    @torch.no_grad()
    def forward(self, counts: Counts) -> Graphs:
        n, profiles = counts.regions, self.profiles(counts)
        borders = self.value(
            "borders",
            lambda: counts.pairs.new_tensor(np.stack(neighbour_matrix(self._city).nonzero())),
        )
        graphs = [self._nearest(k, profile) for k, profile in enumerate(profiles)]
        graphs.append((borders, counts.trips.new_ones(borders.shape[1])))
        edges = torch.cat([pairs + k * n for k, (pairs, _) in enumerate(graphs)], 1)
        weights = torch.cat([weights for _, weights in graphs])
        size = len(graphs) * n
        edges, weights = add_self_loops(edges, weights, 1.0, size)
        edges, weights = to_undirected(edges, weights, size, reduce="max")
        edges, weights = gcn_norm(edges, weights, size, add_self_loops=False)
        return Graphs(edges, weights, len(graphs), n)

    @torch.no_grad()
    def profiles(self, counts: Counts) -> list[Tensor]:
        """Unit rows [N, F] whose inner products are each relation's similarity, but geography's."""
        origin, destination = counts.pairs
        rows = [
            self._spread(counts, origin, destination),
            self._spread(counts, destination, origin),
        ]
        rows += [self._tf_idf(i, table) for i, table in enumerate(counts.tables)]
        return [normalize(x, dim=1) for x in rows]

    def _spread(self, counts: Counts, rows: Tensor, columns: Tensor) -> Tensor:
        """The trip matrix. A large city's columns are folded into a count sketch."""
        n, values, width = counts.regions, counts.trips, counts.regions
        if not self._exact:
            width = min(_SKETCH, self._settings.exact_regions)
            generator = torch.Generator().manual_seed(0)
            slot = self.value("slots", lambda: torch.randperm(n, generator=generator).to(rows))
            slot = slot.index_select(0, columns)
            columns, values = slot % width, values * (1 - 2 * (slot // width % 2))
        return values.new_zeros(n * width).index_add(0, rows * width + columns, values).view(n, -1)

    def _tf_idf(self, i: int, table: Tensor) -> Tensor:
        idf = self.value(
            f"idf_{i}", lambda: ((1 + len(table)) / (1 + (table > 0).sum(0))).log() + 1
        )
        return table * idf

    def _nearest(self, relation: int, profile: Tensor) -> tuple[Tensor, Tensor]:
        """Each region's top-k edges. Weights vanish at the cut, so ties there decide nothing."""
        n = len(profile)
        k = min(self._settings.neighbours, n - 2)
        if self._exact:
            similarity, columns = _top_k(profile, k + 1)
        else:
            candidates = self.value(
                f"candidates_{relation}",
                lambda: _top_k(profile, min(_CANDIDATES * (k + 1), n - 1))[1].int(),
            )
            similarity, chosen = _similarity_to(profile, candidates).topk(k + 1)
            columns = candidates.gather(1, chosen).long()
        weights = ((similarity - similarity[:, -1:]) / self._settings.edge_ramp).clamp(max=1)
        rows = torch.arange(n, device=profile.device)[:, None].expand_as(columns)
        kept = weights > 0
        return torch.stack([rows[kept], columns[kept]]), weights[kept]


def _top_k(profile: Tensor, k: int) -> tuple[Tensor, Tensor]:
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
    return torch.cat(
        [(embedding(others, profile) * rows[:, None]).sum(2) for rows, others in blocks]
    )
