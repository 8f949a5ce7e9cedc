"""The stored forecasts, as answers. Nothing here loads torch."""

from collections.abc import Sequence

import numpy as np
from pydantic_core import to_json

from ..arrays import Array, Ints, picked
from ..data.forecasts import Forecast
from ..errors import EupasError
from ..schemas.columns import as_rows
from ..schemas.forecasts import (
    MAX_FORECAST_ROWS,
    ForecastRequest,
    Forecasts,
    HistoryRequest,
    Interval,
    RegionHistory,
)
from ..storage.checkpoint import Checkpoint
from .calendar import CALENDARS, backtest_origins
from .plain import plain_forecasts
from .quantiles import count_quantiles


def forecast(checkpoint: Checkpoint, request: ForecastRequest) -> Forecasts:
    return Forecasts.model_validate(_forecast_fields(checkpoint, request))


def forecast_json(checkpoint: Checkpoint, request: ForecastRequest) -> bytes:
    return to_json(_forecast_fields(checkpoint, request))


def _forecast_fields(checkpoint: Checkpoint, request: ForecastRequest) -> dict[str, object]:
    city, target, horizon = checkpoint.city, request.target, request.periods
    rows = request.rows(city)
    first = horizon - 1 if request.last_only else 0
    if not request.sums_only and len(rows) * (horizon - first) > MAX_FORECAST_ROWS:
        raise EupasError(
            f"An answer holds at most {MAX_FORECAST_ROWS:,} forecasts. Ask for fewer regions or "
            "periods at a time."
        )
    stored, days = checkpoint.forecasts[target], city.histories[target].coming(horizon)[first:]
    ahead, each, sums = stored.ahead, [], []
    arrays = ahead.mean, ahead.lower, ahead.upper, ahead.median, *_ends(stored, request.last_only)
    for row, (*figures, lower, upper) in zip(
        rows, picked([x[:, first:horizon] for x in arrays], rows), strict=True
    ):
        i, means = city.ids[row], figures[0]
        whole = {"prediction": sum(means), "lower": float(lower[-1]), "upper": float(upper[-1])}
        sums.append({**whole, "region_id": i})
        if request.sums_only:
            continue
        each += [
            {"prediction": p, "lower": lo, "upper": hi, "region_id": i, "period": day, "median": m}
            for day, p, lo, hi, m in zip(days, *(map(float, x) for x in figures), strict=True)
        ]
    if len(rows) == 1:
        return {"target": target, "forecasts": each, "sums": sums, "total": whole}
    together = total(checkpoint, target, rows, horizon, request.last_only)
    return {"target": target, "forecasts": each, "sums": sums, "total": together}


def _ends(stored: Forecast, last_only: bool) -> tuple[Array, Array]:
    """[N, H] each: the interval of a region's sum at each horizon."""
    ahead = stored.ahead
    return (ahead.lower, ahead.upper) if last_only else (stored.sum_lower, stored.sum_upper)


def forecast_columns(
    checkpoint: Checkpoint, target: str, rows: Sequence[int], horizon: int
) -> tuple[dict[str, Array], dict[str, Array]]:
    """A row for each region and period: its forecast, and the region's sum up to that period."""
    stored, at = checkpoint.forecasts[target], (np.array(rows, dtype=np.intp), slice(horizon))
    ahead, mean = stored.ahead, stored.ahead.mean[at].astype(np.float64)
    each = {
        "period": np.tile(checkpoint.city.histories[target].starts(horizon)[-horizon:], len(rows)),
        "prediction": mean.ravel(),
        **{name: getattr(ahead, name)[at].ravel() for name in ("median", "lower", "upper")},
    }
    sums = mean.cumsum(1), stored.sum_lower[at], stored.sum_upper[at]
    return each, {name: x.ravel() for name, x in zip(Interval.model_fields, sums, strict=True)}


def total(
    checkpoint: Checkpoint, target: str, rows: Sequence[int], horizon: int, last_only: bool = False
) -> Interval:
    stored, chosen = checkpoint.forecasts[target], np.unique(np.array(rows, dtype=np.intp))
    span = slice(horizon - 1 if last_only else 0, horizon)
    mean = stored.ahead.mean[chosen, span].astype(np.float64)
    if len(chosen) == 1:
        lower, upper = (x[chosen[0], horizon - 1] for x in _ends(stored, last_only))
    else:
        variance = _variance(checkpoint, target, chosen, span, mean)
        lower, _, upper = count_quantiles(np.asarray(mean.sum()), np.asarray(variance))
    return Interval(prediction=mean.sum(), lower=lower, upper=upper)


def _variance(checkpoint: Checkpoint, target: str, rows: Ints, span: slice, mean: Array) -> float:
    """Of the sum of `mean` [regions, span]: chance, the city's error, and the regions' own."""
    stored, geography = checkpoint.forecasts[target], checkpoint.city.geography
    by_period, around = mean.sum(0), np.zeros_like(mean)
    # The regions' errors are errors of shares, which cancel over the whole city.
    rest = max(1 - mean.sum() / max(stored.ahead.mean[:, span].sum(dtype=np.float64), 1e-12), 0)
    if geography and len(rows) < len(checkpoint.city):
        place = np.full(len(checkpoint.city), -1)
        place[rows] = np.arange(len(rows))
        i, j = geography.borders
        i, j = place[geography.borders[:, (place[i] >= 0) & (place[j] >= 0)]]
        np.add.at(around, i, mean[j])
    spread = mean @ stored.local_covariance[span, span]
    local = np.vdot(spread, mean + stored.neighbour_correlation * around)
    shared = by_period @ stored.city_covariance[span, span] @ by_period
    return float(mean.sum() * (1 + rest * stored.excess) + shared + rest * local)


def history(checkpoint: Checkpoint, request: HistoryRequest) -> RegionHistory:
    row, recorded = request.row(checkpoint.city), checkpoint.city.histories[request.target]
    counts, starts = recorded.counts[row : row + 1].toarray(), recorded.starts()
    periods = list(as_rows({"period": starts, "observed": counts[0]}))
    if past := checkpoint.forecasts[request.target].backtest:
        origins, window = backtest_origins(recorded.period, len(recorded))
        means, same = plain_forecasts(counts, origins, CALENDARS[recorded.period].year)
        columns = {
            "origin": starts[origins].repeat(window),
            "prediction": past.mean[row],
            **{name: getattr(past, name)[row] for name in ("median", "lower", "upper")},
            "last_year_mean": means[0],
            **({} if same is None else {"same_period_last_year": same[0]}),
        }
        for period, figures in zip(periods[origins[0] :], as_rows(columns), strict=True):
            period.update(figures)
    return RegionHistory.model_validate(
        {**dict(request), "period": recorded.period, "history": periods}
    )
