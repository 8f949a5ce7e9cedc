"""Compares two checkpoints of a city, such as last month's and this month's."""

from datetime import date

import numpy as np
from pydantic import BaseModel

from eupas.model.analysis.scores import score
from eupas.model.data.city import City
from eupas.model.data.forecasts import CountForecast
from eupas.model.errors import EupasError
from eupas.model.schemas.backtest import ForecastScores
from eupas.model.schemas.evaluation import Scores
from eupas.model.storage.checkpoint import Checkpoint

from .backtest import forecast_scores


class Totals(BaseModel):
    """Each checkpoint's events over the same regions and periods."""

    start: date
    periods: int
    first: float
    second: float


class Outcome(BaseModel):
    """The older checkpoint's forecasts, against what the newer one has recorded since."""

    forecast_by: str
    start: date
    periods: int
    scores: ForecastScores


class Checked(BaseModel):
    """One checkpoint's transferred figures, against the values that the other has recorded."""

    transferred_by: str
    regions: int
    scores: Scores
    coverage: float


class TargetChange(BaseModel):
    """The first three are null unless both have a history, of the same regions and period."""

    recorded: Totals | None = None
    """Over the periods that both hold. They differ if the records were revised, or misread."""
    forecast: Totals | None = None
    """For the first period that both forecast."""
    outcome: Outcome | None = None
    transferred: Checked | None = None


def compare(first: Checkpoint, second: Checkpoint) -> dict[str, TargetChange]:
    """For each target that both have."""
    shared = [name for name in first.city.targets if name in second.city.targets]
    if not shared:
        raise EupasError("These checkpoints have no target in common, so nothing can be compared.")
    return {name: _change(first, second, name) for name in shared}


def _change(first: Checkpoint, second: Checkpoint, target: str) -> TargetChange:
    a, b = first.city.histories.get(target), second.city.histories.get(target)
    if (
        a is None
        or b is None
        or a.period != b.period
        or _covered(first, target) != _covered(second, target)
    ):
        checked = _checked(first, second, target) or _checked(second, first, target)
        return TargetChange(transferred=checked)
    change, known = TargetChange(), [~np.isnan(c.city.targets[target]) for c in (first, second)]
    start, ends = max(a.first, b.first), [h.first + len(h) for h in (a, b)]
    if (periods := min(ends) - start) > 0:
        x, y = (
            h.counts[:, start - h.first : min(ends) - h.first].sum(axis=1)[rows].sum()
            for h, rows in zip((a, b), known, strict=True)
        )
        change.recorded = Totals(start=max(a.start, b.start), periods=periods, first=x, second=y)
    means = [
        c.forecasts[target].ahead.mean[:, max(ends) - end :]
        for c, end in zip((first, second), ends, strict=True)
    ]
    if all(mean.size for mean in means):
        x, y = (mean[:, 0].sum(dtype=np.float64) for mean in means)
        day = max(h.starts(1)[-1] for h in (a, b)).item()
        change.forecast = Totals(start=day, periods=1, first=x, second=y)
    change.outcome = _outcome(first, second, target) or _outcome(second, first, target)
    return change


def _checked(guessed: Checkpoint, recorded: Checkpoint, target: str) -> Checked | None:
    own, other = guessed.city, recorded.city
    ids = sorted(_covered(recorded, target) & {*own.ids})
    if target not in own.transferred or not ids or not _same_place(own, other, ids[0]):
        return None
    y = other.targets[target][[other.row(i) for i in ids]]
    rows, found = [own.row(i) for i in ids], guessed.of_target(target)
    return Checked(
        transferred_by=guessed.digest,
        regions=len(ids),
        scores=score(y, found.prediction[rows], found.median[rows]),
        coverage=np.mean((found.lower[rows] <= y) & (y <= found.upper[rows])),
    )


def _same_place(first: City, second: City, region_id: str) -> bool:
    """Numbered ids recur from one city to the next."""
    if not (first.geography and second.geography):
        return first.name == second.name
    return first.geography.wkb[first.row(region_id)] == second.geography.wkb[second.row(region_id)]


def _covered(checkpoint: Checkpoint, target: str) -> set[str]:
    city = checkpoint.city
    return {city.ids[row] for row in np.flatnonzero(~np.isnan(city.targets[target]))}


def _outcome(older: Checkpoint, newer: Checkpoint, target: str) -> Outcome | None:
    old, new = older.city.histories[target], newer.city.histories[target]
    ahead, at = older.forecasts[target].ahead, old.first + len(old) - new.first
    periods = min(len(new) - at, ahead.mean.shape[1])
    if at < 0 or periods < 1:
        return None
    # A region that only one of them has is not covered, and so is not scored.
    places = {region_id: row for row, region_id in enumerate(older.city.ids)}
    rows = [places.get(region_id, 0) for region_id in newer.city.ids]
    forecasts = CountForecast(*(x[rows, :periods] for x in vars(ahead).values()))
    y = new.counts[:, at : at + periods].toarray().clip(0)
    return Outcome(
        forecast_by=older.digest,
        start=new.starts()[at].item(),
        periods=periods,
        scores=forecast_scores(newer.city, target, y, forecasts, periods),
    )
