"""How few false reports put a region among those forecast to be busiest, or take it out."""

from dataclasses import replace

import numpy as np
import torch

from ...arrays import Array
from ...forecast.panel import Panel
from ...forecast.places import Places
from ...schemas.base import Progress
from ...schemas.report import Flip, Flips
from ...trained import TrainedModel, moved
from .placements import Placement, batch, emptying, fewest_reports
from .ranking import ranked, top_count, top_regions
from .wording import top_summary


def top_flips(
    model: TrainedModel,
    places: Places,
    target: str,
    chosen: Array,
    horizon: int,
    progress: Progress,
) -> Flips:
    """Of the served forecast, for the region in `chosen` [N] next to the cut on each side.

    Reports are added to the region's latest period, or removed from its latest ones.
    """
    city, forecaster = model.checkpoint.city, model.predictor.weights.forecasters.served(target)
    known, k = ~np.isnan(city.targets[target]), forecaster.targets.index(target)
    stored = model.checkpoint.forecasts[target].ahead.mean[:, :horizon].astype(np.float64)
    order, top = ranked(stored, known), top_count(known)
    whole = Panel.of(city, forecaster.targets, model.predictor.counts.pairs.device)
    before = forecaster(whole, places)[k, :, :horizon]

    def flip(row: int, listed: bool) -> Flip:
        own = whole.cells.new_tensor([k * len(city) + row])
        panel = whole.with_cells(own, whole.length - 1)
        cells = torch.nonzero(panel.cells[0] == own)[:, 0].flip(0).numpy(force=True)

        def flips(how: Placement, reports: int) -> bool:
            progress(listed / 2)
            values = panel.values + panel.values.new_tensor(how.change(reports, len(panel.values)))
            after = forecaster(replace(panel, values=values), places)[k, :, :horizon]
            return (row in top_regions(moved(stored, before, after), known)) != listed

        held = panel.values.numpy(force=True)[cells]
        how, reports = fewest_reports([emptying(cells, held) if listed else batch(cells[0])], flips)
        changes = {city.ids[row]: how.sign * reports} if reports else {}
        return Flip(region_id=city.ids[row], reports=reports, changes=changes)

    on, off = (
        [flip(row, listed) for row in side[chosen[side]][:1].tolist()]
        for side, listed in ((order[top:], False), (order[:top][::-1], True))
    )
    return Flips(on=on, off=off, summary=top_summary(city, top, on, off))
