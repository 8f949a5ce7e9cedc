"""The cells of a history that an attacker may touch."""

from dataclasses import dataclass
from typing import Self

from torch import Tensor

from ...forecast.panel import Panel
from ..scope import Cells

MAX_PHANTOM_CELLS = 1_000_000


def open_periods(rows: int) -> int:
    """How many of the latest periods may gain phantom reports, for so many targets x regions."""
    return max(MAX_PHANTOM_CELLS // max(rows, 1), 1)


@dataclass(frozen=True)
class HistoryCells(Cells):
    panel: Panel
    """The clean history, with a zero in every cell that may gain phantom reports."""

    @classmethod
    def of(cls, panel: Panel, chosen: Tensor, phantoms: bool) -> Self:
        """The regions in `chosen` [N] may change, for every target that covers them."""
        free = (panel.known & chosen).flatten()
        if phantoms:
            rows = free.nonzero()[:, 0]
            panel = panel.with_cells(rows, max(panel.length - open_periods(len(rows)), 0))
        return cls(panel.values, free[panel.cells[0]], panel)

    @property
    def blocks(self) -> tuple[int, ...]:
        """The whole history of one target in one region."""
        return self.panel.known.numel(), 1

    def following(self, directions: Tensor) -> Tensor:
        return directions[self.panel.cells[0], 0].sign()
