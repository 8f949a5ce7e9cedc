"""Products of sparse matrices and dense ones, with no N x N array in a large city's gradient."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

DENSE_REGIONS = 512
"""Up to this many regions, a dense product is the quicker."""


@dataclass(frozen=True, eq=False)
class SparseRows:
    """Where the entries of a matrix lie, row by row."""

    order: Tensor
    columns: Tensor
    starts: Tensor

    @classmethod
    def of(cls, rows: Tensor, columns: Tensor, size: int) -> Self:
        rows, order = rows.sort(stable=True)
        return cls(order, columns[order], torch.searchsorted(rows, torch.arange(size).to(rows)))

    def times(self, values: Tensor, x: Tensor) -> Tensor:
        """The matrix with these values [E], in the order given to `of`, times x [size, F]."""
        weights = values.index_select(0, self.order)
        return embedding_bag(self.columns, x, self.starts, mode="sum", per_sample_weights=weights)

    def entries(self, rows: Tensor) -> Tensor:
        """The places, in the order given to `of`, of the entries of these rows, row by row."""
        starts, sizes = self.starts[rows], self._sizes[rows]
        skipped = (starts - (sizes.cumsum(0) - sizes)).repeat_interleave(sizes)
        return self.order[skipped + torch.arange(len(skipped)).to(skipped)]

    @cached_property
    def _sizes(self) -> Tensor:
        return self.starts.diff(append=self.starts.new_tensor([len(self.order)]))


def is_dense(regions: int) -> bool:
    return regions <= DENSE_REGIONS
