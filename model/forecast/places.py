"""What a forecast knows of the regions, apart from their history."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import torch
from torch import Tensor

from ..features.sparse import SparseRows

_AXES = 12


@dataclass(frozen=True, eq=False)
class Axes:
    """The leading principal components of some feature groups."""

    groups: tuple[str, ...]
    projection: Tensor

    @classmethod
    def fit(cls, features: Mapping[str, Tensor], groups: tuple[str, ...]) -> Self:
        x = torch.cat([features[name] for name in groups], 1).double()
        variances, axes = torch.linalg.eigh(x.T @ x)
        leading = torch.arange(len(variances)).to(x) >= len(variances) - min(_AXES, len(x) // 8)
        kept = leading & (variances > 1e-4 * len(x))
        return cls(groups, (axes[:, kept] * variances[kept].rsqrt()).float())

    def __call__(self, features: Mapping[str, Tensor]) -> Tensor:
        """[N, r], orthonormal on the features that it was fitted on."""
        return torch.cat([features[name] for name in self.groups], 1) @ self.projection


@dataclass(frozen=True, eq=False)
class Places:
    regions: int
    borders: Tensor
    """[2, E]."""
    areas: Tensor | None
    bases: Mapping[str, Tensor]
    """[N, r] each, from `Axes`."""

    def views(self, x: Tensor) -> dict[str, Tensor]:
        """x [K, N, ...] itself, and its means over each region's neighbours and its district."""
        if not self.borders.numel():
            return {"own": x}
        one_step = self._around(x)
        three_steps = self._around(self._around(one_step) + one_step) / 2
        return {"own": x, "neighbours": one_step, "district": three_steps}

    def _around(self, x: Tensor) -> Tensor:
        rows, weights = self._neighbours
        return torch.stack([rows.times(weights, part.flatten(1)) for part in x]).view(x.shape)

    @cached_property
    def _neighbours(self) -> tuple[SparseRows, Tensor]:
        rows = self.borders[0]
        degree = torch.bincount(rows, minlength=self.regions)
        return SparseRows.of(rows, self.borders[1], self.regions), 1 / degree[rows]
