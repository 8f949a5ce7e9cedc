"""The histories of several targets as tensors, and the weighted sums that a forecast reads."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import torch
from scipy.sparse import vstack
from torch import Tensor
from torch.nn.functional import pad

from ..arrays import Floats
from ..data.city import City
from ..data.history import Period
from ..features.sparse import SparseRows
from .calendar import CALENDARS

_RECORD_TIMES, _RECORD_PLUS = 3, 20


@dataclass(frozen=True, eq=False)
class Panel:
    """K targets in N regions over P periods. A cell that is not held is empty."""

    targets: tuple[str, ...]
    period: Period
    length: int
    days: Floats
    """The days in each period, and in those of the furthest forecast."""
    known: Tensor
    """[K, N]."""
    cells: Tensor
    """[2, E]: k N + i and the period, in rising order."""
    values: Tensor
    """[E]."""

    @classmethod
    def of(cls, city: City, targets: Sequence[str], device: torch.device) -> Self:
        """The targets' histories must share one span. Withdrawals stop at zero."""
        first = city.histories[targets[0]]
        known = np.stack([~np.isnan(city.targets[name]) for name in targets])
        stacked = vstack([city.histories[name].counts for name in targets], "csr")
        counts = stacked.sorted_indices().tocoo()
        kept = (counts.data > 0) & known.ravel()[counts.row]
        cells = np.stack([counts.row[kept], counts.col[kept]])
        return cls(
            tuple(targets),
            first.period,
            len(first),
            np.diff(first.starts(CALENDARS[first.period].horizon + 1)).astype(np.float64),
            torch.tensor(known, device=device),
            torch.tensor(cells, dtype=torch.long, device=device),
            torch.tensor(counts.data[kept], dtype=torch.float32, device=device),
        )

    def before(self, origin: int) -> Self:
        """As it stood when that period began."""
        kept = self.cells[1] < origin
        return replace(self, length=origin, cells=self.cells[:, kept], values=self.values[kept])

    def with_cells(self, rows: Tensor, start: int) -> Self:
        """The same counts, with every cell of these rows from period `start` on, even if empty."""
        held = self.cells[0] * self.length + self.cells[1]
        wanted = rows[:, None] * self.length + torch.arange(start, self.length).to(rows)
        keys, places = torch.unique(torch.cat([held, wanted.flatten()]), return_inverse=True)
        values = self.values.new_zeros(len(keys)).index_copy(0, places[: len(held)], self.values)
        cells = torch.stack([keys // self.length, keys % self.length])
        return replace(self, cells=cells, values=values)

    def without_outliers(self) -> Self:
        """Each count, cut to a few times its region's earlier record, unless the city rose too.

        A batch of reports filed at one address lies far outside what the slopes were fitted on, and
        would be forecast to go on. A rise that lasts or returns is cut only the first time.
        """
        values, (row, period) = self.values, self.cells
        if not len(values):
            return self
        # Rows rise, so with this offset a running maximum starts afresh in each.
        highest = (values.double() + row * (values.max().double() + 1)).cummax(0).indices
        record = pad(values[highest[:-1]] * (row[1:] == row[:-1]), (1, 0))
        elsewhere = self.totals[row // self.known.shape[1], period] - values
        limit = _RECORD_TIMES * record.maximum(self.earlier_shares() * elsewhere) + _RECORD_PLUS
        return replace(self, values=values.where(period == 0, values.minimum(limit)))

    def earlier_shares(self) -> Tensor:
        """[E]: the region's share of its target's events before each cell's period."""
        values, totals, (row, period) = self.values, self.totals, self.cells
        running = values.double().cumsum(0) - values
        earlier = (running - running[torch.searchsorted(row, row)]).float()
        return (earlier + 1) / ((totals.cumsum(1) - totals)[row // self.known.shape[1], period] + 1)

    @cached_property
    def totals(self) -> Tensor:
        """[K, P], over the city."""
        k, n = self.known.shape
        at = self.cells[0] // n * self.length + self.cells[1]
        return self.values.new_zeros(k * self.length).index_add(0, at, self.values).view(k, -1)

    def filtered(self, weights: Tensor, values: Tensor | None = None) -> Tensor:
        """[K, N, ...]: each cell's counts, or other values [E], times weights [P, ...]."""
        sums = self._rows.times(self.values if values is None else values, weights.flatten(1))
        return sums.view(*self.known.shape, *weights.shape[1:])

    @cached_property
    def _rows(self) -> SparseRows:
        return SparseRows.of(self.cells[0], self.cells[1], self.known.numel())
