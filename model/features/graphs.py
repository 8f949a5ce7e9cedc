"""The relation graphs, as the encoders multiply by them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import torch
from torch import Tensor
from torch_geometric.utils import add_self_loops, to_undirected

from .sparse import SparseRows, is_dense

ORIGIN, DESTINATION, GEOGRAPHY = "origin", "destination", "geography"
"""The relations that belong to no table."""

Edges = tuple[Tensor, Tensor]
"""Pairs [2, E] and their weights [E]."""


@dataclass(frozen=True, eq=False)
class Graphs:
    """K graphs as one: region i of relation k is node k N + i."""

    edges: Tensor
    """[2, E], symmetric, with self-loops, sorted by row."""
    weights: Tensor
    """[E], D^-1/2 A D^-1/2."""
    relations: tuple[str, ...]
    regions: int

    @classmethod
    def normalised(
        cls, graphs: Mapping[str, Edges], regions: int, further: Tensor | float = 0.0
    ) -> Self:
        """`further` [K N] is each node's degree from edges that lead to no node here."""
        edges = torch.cat([pairs + k * regions for k, (pairs, _) in enumerate(graphs.values())], 1)
        weights = torch.cat([weights for _, weights in graphs.values()])
        size = len(graphs) * regions
        edges, weights = add_self_loops(edges, weights, 1.0, size)
        edges, weights = to_undirected(edges, weights, size, reduce="max")
        scale = (weights.new_zeros(size).index_add(0, edges[1], weights) + further).pow(-0.5)
        return cls(edges, scale[edges[0]] * weights * scale[edges[1]], tuple(graphs), regions)

    def propagate(self, x: Tensor) -> Tensor:
        """The normalised adjacency times x [K, N, d]."""
        if is_dense(self.regions):
            return self._dense @ x
        product: Tensor = _SymmetricProduct.apply(x, self.rows, self.weights)  # type: ignore[no-untyped-call]
        return product

    @cached_property
    def degrees(self) -> Tensor:
        """[K N], D."""
        return 1 / self.weights[self.edges[0] == self.edges[1]]

    @cached_property
    def by_relation(self) -> dict[str, Tensor]:
        """Each relation's own pairs [2, E]."""
        owner = self.edges[0] // self.regions
        return {r: self.edges[:, owner == k] % self.regions for k, r in enumerate(self.relations)}

    @cached_property
    def _dense(self) -> Tensor:
        k, n = len(self.relations), self.regions
        dense = self.weights.new_zeros(k * n, n)
        dense[self.edges[0], self.edges[1] % n] = self.weights
        return dense.view(k, n, n)

    @cached_property
    def rows(self) -> SparseRows:
        return SparseRows.of(self.edges[0], self.edges[1], len(self.relations) * self.regions)


class _SymmetricProduct(torch.autograd.Function):
    """The gradient of a symmetric product is that product again, far quicker than torch's own."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, rows: SparseRows, weights: Tensor) -> Tensor:
        ctx.times = lambda x: rows.times(weights, x.detach().flatten(0, 1).contiguous()).view_as(x)
        product: Tensor = ctx.times(x)
        return product

    @staticmethod
    def backward(ctx: Any, slope: Tensor) -> tuple[Tensor, None, None]:
        return ctx.times(slope), None, None
