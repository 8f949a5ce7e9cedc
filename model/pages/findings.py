"""What a briefing says about one target. Every figure comes from the service's own answers."""

from dataclasses import dataclass

import numpy as np

from ..analysis.predictions import outliers, predict
from ..arrays import Array, Floats
from ..data.history import History
from ..forecast import answers
from ..forecast.calendar import CALENDARS
from ..forecast.trends import TrendTable, trend_table
from ..schemas.backtest import Backtest
from ..schemas.briefing import BriefingRequest
from ..schemas.columns import as_rows
from ..schemas.evaluation import TargetEvaluation
from ..schemas.forecasts import Interval
from ..schemas.prediction import Prediction, PredictRequest, Total
from ..schemas.transfer import TransferredTarget
from ..schemas.trends import Change, Span
from ..storage.checkpoint import Checkpoint

LISTED = 10
_CHARTED = 36


@dataclass(frozen=True)
class Rises:
    recent: Span
    before: Span
    same_season: bool
    city: Change
    regions: dict[str, Array]
    """The columns of `TrendTable`."""
    rows: list[int]
    """Of the regions that really rose, by the number of events that they gained."""
    fallen: int


@dataclass(frozen=True)
class Outlook:
    """For a target with a history."""

    target: str
    values: Floats
    """[N], the expected counts. NaN where the records do not reach."""
    top: dict[int, Interval]
    """By row, busiest first."""
    top_total: Interval
    total: Interval
    span: Span
    recorded: Span
    period: str
    year_before: Floats | None
    """[N], what was recorded in the same periods a year earlier, if the history holds them."""
    past: list[float]
    past_span: Span
    coming: list[Interval]
    """These three chart the whole city, period by period."""
    rises: Rises | None
    backtest: Backtest | None
    tested: Span | None


@dataclass(frozen=True)
class Expectation:
    """For a target without one."""

    target: str
    values: Floats
    top: dict[int, Prediction]
    total: Total | None
    surprises: list[Prediction]
    """Furthest from their expected value first."""
    evaluation: TargetEvaluation | None
    transferred: TransferredTarget | None
    """It has one of these two."""


def findings(
    checkpoint: Checkpoint, target: str, request: BriefingRequest
) -> Outlook | Expectation:
    if target in checkpoint.city.histories:
        return _outlook(checkpoint, target, request.horizon, request.last_only)
    values = checkpoint.of_target(target).prediction.astype(np.float64)
    answer = predict(checkpoint, PredictRequest(target=target))
    transferred = checkpoint.base.transferred.get(target) if checkpoint.base else None
    surprises = [] if transferred else outliers(checkpoint, target).predictions
    return Expectation(
        target=target,
        values=values,
        top={row: answer.predictions[row] for row in _highest(values)},
        total=answer.total,
        surprises=sorted(surprises, key=lambda p: -abs((p.observed or 0) - p.prediction)),
        evaluation=checkpoint.evaluation.targets.get(target),
        transferred=transferred,
    )


def _outlook(checkpoint: Checkpoint, target: str, horizon: int, last_only: bool) -> Outlook:
    city, history = checkpoint.city, checkpoint.city.histories[target]
    known, first = ~np.isnan(city.targets[target]), horizon - 1 if last_only else 0
    rows, end = np.flatnonzero(known).tolist(), len(history)
    expected = checkpoint.forecasts[target].ahead.mean[:, first:horizon].sum(1, dtype=np.float64)
    values, starts = np.where(known, expected, np.nan), history.starts(horizon + 1)
    top, backtest = _highest(values), checkpoint.evaluation.targets[target].backtest
    year_ago, recorded = end - CALENDARS[history.period].year, Span.of(history, end)
    year_before = None
    if year_ago + first >= 0 and year_ago + horizon <= end:
        year_before = known * history.counts[:, year_ago + first : year_ago + horizon].sum(axis=1)

    def total(rows: list[int]) -> Interval:
        return answers.total(checkpoint, target, rows, horizon, last_only)

    return Outlook(
        target=target,
        values=values,
        top={row: total([row]) for row in top},
        top_total=total(top),
        total=total(rows),
        span=Span(start=starts[end + first].item(), end=(starts[-1] - 1).item()),
        recorded=recorded,
        period=history.period,
        year_before=year_before,
        past=(known @ history.counts)[-_CHARTED:].tolist(),
        past_span=Span.of(history, min(end, _CHARTED)),
        coming=[answers.total(checkpoint, target, rows, h + 1, True) for h in range(horizon)],
        rises=_rises(history, trend_table(city, target)) if end > 1 else None,
        backtest=backtest,
        tested=Span(start=backtest.origins[0], end=recorded.end) if backtest else None,
    )


def _rises(history: History, table: TrendTable) -> Rises:
    window, regions = table.window, table.regions
    rows = np.flatnonzero(regions["trend"] == "up")
    gains = (regions["recent"] - regions["before"])[rows]
    return Rises(
        recent=Span.of(history, window.length),
        before=Span.of(history, window.length, window.lag),
        same_season=window.same_season,
        city=Change(**next(as_rows(table.city))),
        regions=regions,
        rows=rows[np.argsort(-gains, kind="stable")].tolist(),
        fallen=int((regions["trend"] == "down").sum()),
    )


def _highest(values: Floats) -> list[int]:
    """NaN sorts last, and every target is known in at least `LISTED` regions."""
    rows: list[int] = np.argsort(-values, kind="stable")[:LISTED].tolist()
    return rows
