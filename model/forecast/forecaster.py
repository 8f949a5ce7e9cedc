"""history -> the city's totals, times each region's share of them -> expected counts."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor

from .calendar import CALENDARS
from .dispersion import Dispersion
from .panel import Panel
from .places import Places
from .shares import Shares
from .signals import Recipe, Signals
from .totals import Totals

_SHORTEST_HALF_LIFE = 0.6
_COMMONEST = 6
_PRIORS = {
    "own": 25.0,
    "sparse": 0.4,
    "without bursts": 0.5,
    "neighbours": 0.5,
    "district": 0.5,
    "others": 4.0,
    "others' district": 0.5,
    "season": 12.0,
    "others' season": 12.0,
    "district's season": 4.0,
}
_MOST_ORIGINS, _MOST_ROWS = 24, 3_000_000
"""Of the training set, which has a row for each target, region and origin."""


@dataclass(frozen=True, eq=False)
class Forecaster:
    """For targets whose histories share one span. Calling it fits nothing."""

    targets: tuple[str, ...]
    recipe: Recipe
    totals: Totals
    shares: Shares
    dispersion: Dispersion

    @classmethod
    def fit(cls, panel: Panel, places: Places, horizon: int) -> Self:
        """It forecasts earlier periods of the panel from what came before each of them."""
        panel = panel.without_outliers()
        calendar, (k, _) = CALENDARS[panel.period], panel.known.shape
        shortest, a, b, c, longest = np.geomspace(_SHORTEST_HALF_LIFE, calendar.memory, 5).tolist()
        commonest = panel.totals.sum(1).argsort(descending=True, stable=True)[:_COMMONEST]
        recipe = Recipe(
            (shortest, a, b, c, longest),
            calendar.cycle,
            tuple(commonest.tolist()) if k > 1 else (),
            _PRIORS,
        )
        window = max(min(calendar.window, panel.length // 3), 1)
        origins, weights = _training_origins(panel, window)
        signals = Signals(panel, places, recipe, origins)
        shares, fitted = Shares.fit(signals, window, weights)
        return cls(
            panel.targets,
            recipe,
            Totals.fit(panel, horizon),
            shares,
            Dispersion.fit(signals, fitted, window),
        )

    def __call__(self, panel: Panel, places: Places) -> Tensor:
        """[K, N, H], the expected counts from the period after the panel's last."""
        panel = panel.without_outliers()
        totals = self.totals(panel)
        signals = Signals(panel, places, self.recipe, panel.cells.new_tensor([panel.length]))
        return self.shares(signals, totals.shape[1]) * totals[:, None]


def _training_origins(panel: Panel, window: int) -> tuple[Tensor, Tensor]:
    """With their weights. Later ones weigh more, since they have as much history as is used."""
    # A single period gives nothing to learn from: its origin's window is empty.
    last = max(panel.length - window, 1)
    first = max(last // 4, 1)
    most = min(_MOST_ORIGINS, max(_MOST_ROWS // panel.known.numel(), 1))
    stride = -(-(last - first + 1) // most)
    stride += panel.period == "day" and stride % 7 == 0  # Or all would fall on one weekday.
    origins = torch.arange(last, first - 1, -stride, device=panel.cells.device)
    # Windows that overlap count their events more than once.
    return origins, origins / origins.float().mean() * min(stride / window, 1)
