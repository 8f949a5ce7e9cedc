"""A relation's nearest regions, after some regions' profiles have changed."""

from dataclasses import dataclass, replace
from typing import Self

import torch
from torch import Tensor

from ..features.graphs import Edges
from ..features.relations import Relations
from ..features.sparse import SparseRows
from .excerpt import places

_ROUNDING = 1e-6


@dataclass(frozen=True, eq=False)
class Neighbours:
    relations: Relations
    profile: Tensor
    """[N, F], on the city's own counts, as `similarity` is."""
    similarity: Tensor
    candidates: Tensor
    """[N, c] each."""
    by_candidate: SparseRows
    """Where each region occurs in the flattened candidates."""
    changes: tuple[Tensor, Tensor] | None = None
    """Places in the flattened similarities, and their new values."""

    @classmethod
    def of(
        cls, relations: Relations, profile: Tensor, similarity: Tensor, candidates: Tensor
    ) -> Self:
        flat = candidates.flatten().long()
        index = SparseRows.of(flat, flat, len(candidates))
        return cls(relations, profile, similarity, candidates, index)

    def with_profiles(self, rows: Tensor, profile: Tensor) -> Self:
        (n, c), moved = self.candidates.shape, (profile - self.profile[rows]).norm(dim=1)
        rows, profile = rows[moved > _ROUNDING], profile[moved > _ROUNDING]
        own = (rows[:, None] * c + torch.arange(c).to(rows)).flatten()
        cells, place = (
            torch.unique(torch.cat([own, self.by_candidate.entries(rows)])),
            places(rows, n),
        )

        def now(rows: Tensor) -> Tensor:
            x, changed = self.profile[rows], place[rows] >= 0
            return x.index_put_((changed,), profile[place[rows][changed]])

        similarity = now(cells // c) * now(self.candidates.view(-1)[cells].long())
        return replace(self, changes=(cells, similarity.sum(1)))

    def edges(self, rows: Tensor) -> Edges:
        """From these regions to their nearest, by their rows in the city."""
        (n, c), similarity = self.candidates.shape, self.similarity[rows]
        if self.changes:
            cells, values = self.changes
            at = places(rows, n)[cells // c]
            similarity[at[at >= 0], cells[at >= 0] % c] = values[at >= 0]
        (sources, ends), weights = self.relations.nearest(similarity, self.candidates[rows])
        return torch.stack([rows[sources], ends]), weights

    def upheaval(self) -> Tensor:
        """[N], the edge weight that each region has gained or lost."""
        assert self.changes
        n, c = self.candidates.shape
        rows = torch.unique(self.changes[0] // c)
        (old, before), (new, after) = replace(self, changes=None).edges(rows), self.edges(rows)
        pairs = torch.cat([old, new], 1)
        keys, which = torch.unique(pairs[0] * n + pairs[1], return_inverse=True)
        change = after.new_zeros(len(keys)).index_add(0, which, torch.cat([-before, after])).abs()
        return change.new_zeros(n).index_add(0, keys // n, change).index_add(0, keys % n, change)
