"""Fits a forecaster for every history, and backtests it."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from eupas.model.arrays import Array
from eupas.model.data.city import City
from eupas.model.data.forecasts import CountForecast, Forecast
from eupas.model.features.groups import EMBEDDING
from eupas.model.forecast.calendar import CALENDARS, backtest_origins
from eupas.model.forecast.forecaster import Forecaster
from eupas.model.forecast.panel import Panel
from eupas.model.forecast.places import Axes, Places
from eupas.model.forecast.quantiles import count_quantiles
from eupas.model.predictor import Forecasters, Predictor
from eupas.model.transfer.network import BASE_EMBEDDING, BASE_TARGETS


def fit_forecasts(
    city: City, predictor: Predictor, progress: Callable[[float], None]
) -> tuple[Predictor, dict[str, Forecast]]:
    if not city.histories:
        return predictor, {}
    predictor = predictor.with_forecasters(Forecasters(axes_of(predictor), ()))
    places, spans = predictor.places(predictor.counts), defaultdict(list)
    for name, history in city.histories.items():
        spans[history.start, len(history)].append(name)
    fitted: list[Forecaster] = []
    backtests: list[tuple[Forecaster, ...]] = []
    forecasts = {}
    for names in spans.values():
        panel = Panel.of(city, names, predictor.counts.pairs.device)
        forecaster, found = forecast(panel, places, CALENDARS[panel.period].horizon)
        origins, window = backtest_origins(panel.period, panel.length)
        past: list[tuple[Forecaster, list[Forecast]]] = []
        for origin in origins:
            progress((len(fitted) + (1 + len(past)) / (1 + len(origins))) / len(spans))
            past.append(forecast(panel.before(origin), places, window))
        for k, name in enumerate(names):
            parts = zip(*(vars(each[k].ahead).values() for _, each in past), strict=True)
            backtest = CountForecast(*map(np.hstack, parts)) if past else None
            forecasts[name] = replace(found[k], backtest=backtest)
        fitted.append(forecaster)
        backtests.append(tuple(earlier for earlier, _ in past))
    return predictor.with_forecasters(
        replace(predictor.weights.forecasters, spans=tuple(fitted), backtests=tuple(backtests))
    ), forecasts


def axes_of(predictor: Predictor) -> dict[str, Axes]:
    """No target reaches these, so every origin of a backtest can share them."""
    features = predictor.describe(predictor.counts)
    profile = tuple(
        name for name in predictor.weights.encoder.architecture.inputs if name != "place"
    )
    groups = {"profile": profile, EMBEDDING: (EMBEDDING,)}
    groups["base"] = tuple(name for name in (BASE_EMBEDDING, BASE_TARGETS) if name in features)
    return {name: Axes.fit(features, own) for name, own in groups.items() if own}


def forecast(panel: Panel, places: Places, horizon: int) -> tuple[Forecaster, list[Forecast]]:
    """Fit on the whole panel, and forecast each of its targets."""
    forecaster = Forecaster.fit(panel, places, horizon)
    dispersion = forecaster.dispersion
    parts = (
        forecaster(panel, places),
        forecaster.totals.covariance.expm1(),
        dispersion.covariance(horizon),
        dispersion.excess,
        dispersion.shared,
    )
    arrays = (x.numpy(force=True) for x in parts)
    return forecaster, [_with_intervals(*own) for own in zip(*arrays, strict=True)]


def _with_intervals(
    mean: Array, city: Array, local: Array, excess: float, shared: float
) -> Forecast:
    relative = city + local
    ends = _compact(count_quantiles(mean, mean * (1 + excess) + mean**2 * relative.diagonal()))
    # Each further period adds its own variance, and its covariance with every earlier one.
    added = mean * (1 + excess + mean @ (2 * np.triu(relative, 1) + np.diag(relative.diagonal())))
    lower, _, upper = _compact(count_quantiles(mean.cumsum(1), added.cumsum(1)))
    return Forecast(
        CountForecast(mean, *ends), lower, upper, city, local, float(excess), float(shared), None
    )


def _compact(counts: Array) -> Array:
    return counts.astype(np.min_scalar_type(int(counts.max())))
