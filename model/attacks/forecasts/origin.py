"""One origin of a backtest: its forecaster, the history before it, and what came after."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from torch import Tensor

from ...arrays import Array, Floats, Ints
from ...forecast.calendar import backtest_origins
from ...forecast.deviance import deviance, floor_for
from ...forecast.forecaster import Forecaster
from ...forecast.panel import Panel
from ...forecast.places import Places
from ...schemas.report import ForecastMetrics
from ...storage.checkpoint import Checkpoint
from ..tasks import Assessment
from .history import HistoryCells
from .ranking import top_regions


@dataclass(frozen=True, eq=False)
class Truth:
    """One target's, over one origin's horizon."""

    known: Array
    """[N]."""
    observed: Floats
    stored: Floats
    """[N, H] each: the recorded counts, and the backtest's forecasts of them."""
    floor: float

    @cached_property
    def top(self) -> Ints:
        return top_regions(self.stored, self.known)

    def assess(self, change: Array) -> Assessment:
        """The stored forecasts plus `change`, since this device may round them differently."""
        mean = (self.stored + change).clip(0)
        score = deviance(self.observed[self.known], mean[self.known], self.floor)
        changed = len({*self.top} - {*top_regions(mean, self.known)})
        metrics = ForecastMetrics(deviance=score, top_changed=changed)
        return Assessment(metrics, score, mean.sum(1), (mean - self.stored).sum(1))


@dataclass(frozen=True, eq=False)
class Origin:
    forecaster: Forecaster
    places: Places
    cells: HistoryCells
    truths: dict[int, Truth]
    """Of the targets under attack, by their place in the panel."""

    def forecast(self, point: Tensor) -> Tensor:
        """[K, N, H], from the history with these values."""
        return self.forecaster(replace(self.cells.panel, values=point), self.places)

    @cached_property
    def clean(self) -> Tensor:
        return self.forecast(self.cells.clean)


def origins(
    checkpoint: Checkpoint,
    forecasters: Sequence[Forecaster],
    places: Places,
    targets: Sequence[str],
    chosen: Tensor,
    phantoms: bool,
) -> Iterator[Origin]:
    """Of one backtest, for some of its `targets`. The regions in `chosen` [N] may change."""
    city = checkpoint.city
    panel = Panel.of(city, forecasters[0].targets, chosen.device)
    starts, window = backtest_origins(panel.period, panel.length)
    whole = {}
    for name in targets:
        known, past = ~np.isnan(city.targets[name]), checkpoint.forecasts[name].backtest
        assert past
        y = city.histories[name].counts[:, starts[0] :].toarray().clip(0) * known[:, None]
        whole[panel.targets.index(name)] = Truth(known, y, past.mean, floor_for(y[known]))
    for start, forecaster in zip(starts, forecasters, strict=True):
        own = slice(start - starts[0], start - starts[0] + window)
        truths = {
            k: replace(t, observed=t.observed[:, own], stored=t.stored[:, own].astype(np.float64))
            for k, t in whole.items()
        }
        cells = HistoryCells.of(panel.before(start), chosen, phantoms)
        yield Origin(forecaster, places, cells, truths)
