"""Scores forecasts of recorded periods, beside last year's mean and the same period last year."""

import numpy as np

from eupas.model.arrays import Floats
from eupas.model.data.city import City
from eupas.model.data.forecasts import CountForecast
from eupas.model.forecast.calendar import CALENDARS, backtest_origins
from eupas.model.forecast.deviance import deviance, floor_for
from eupas.model.forecast.plain import plain_forecasts
from eupas.model.schemas.backtest import Backtest, ForecastScores, TopArea

AREA_SHARES = (0.01, 0.05)


def backtest(city: City, target: str, forecasts: CountForecast) -> Backtest:
    history = city.histories[target]
    origins, window = backtest_origins(history.period, len(history))
    year = CALENDARS[history.period].year
    start = max(origins[0] - year, 0)
    counts = history.counts[:, start:].toarray().clip(0)
    first = origins[0] - start
    y, own_origins = counts[:, first:], range(first, counts.shape[1], window)
    means, last_year = plain_forecasts(counts, own_origins, year)
    model = forecast_scores(city, target, y, forecasts, window)
    mean = forecast_scores(city, target, y, means, window)
    same = None if last_year is None else forecast_scores(city, target, y, last_year, window)
    rivals = {"last year's mean": mean, "the same period last year": same}
    better = [name for name, s in rivals.items() if s and s.deviance <= model.deviance]
    gain = model.gain_on(mean)
    summary = f"The model beats the plain methods: {gain:.1%} less deviance than last year's mean."
    if better:
        summary = f"The model does not beat {' or '.join(better)} here. Use it with caution."
    return Backtest(
        period=history.period,
        origins=history.starts()[origins].tolist(),
        horizon=window,
        model=model,
        last_year_mean=mean,
        same_period_last_year=same,
        beats_plain_methods=not better,
        summary=summary,
    )


def forecast_scores(
    city: City, target: str, y: Floats, forecasts: CountForecast | Floats, window: int
) -> ForecastScores:
    """Of counts y [N, periods]. The top areas are chosen once for each `window` periods."""
    known = ~np.isnan(city.targets[target])
    y, coverage = y[known], None
    if isinstance(forecasts, CountForecast):
        mean, lower, median, upper = (x[known].astype(np.float64) for x in vars(forecasts).values())
        coverage = np.mean((lower <= y) & (y <= upper))
    else:
        mean = median = forecasts[known]
    areas = city.geography.areas[known] if city.geography else np.ones(len(y))
    events, guessed = (x.reshape(len(y), -1, window).sum(2) for x in (y, mean))
    return ForecastScores(
        deviance=deviance(y, mean, floor_for(y)),
        mae=np.abs(y - median).mean(),
        coverage=coverage,
        total_ratio=mean.sum() / y.sum() if y.any() else None,
        top=[_top(events, guessed, areas, share) for share in AREA_SHARES if y.any()],
    )


def _top(events: Floats, guessed: Floats, areas: Floats, share: float) -> TopArea:
    def caught(ranking: Floats, events: Floats) -> float:
        """Regions that tie, and the one at the limit, count in proportion to their area."""
        _, tier = np.unique(-ranking / areas.clip(1e-12), return_inverse=True)
        area, found = (np.r_[0, np.bincount(tier, x).cumsum()] for x in (areas, events))
        return float(np.interp(share * area[-1], area, found))

    hit, best = (sum(map(caught, ranking.T, events.T)) for ranking in (guessed, events))
    rate = hit / events.sum()
    return TopArea(area_share=share, hit_rate=rate, pai=rate / share, pei=hit / best)
