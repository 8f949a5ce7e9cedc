"""The part of a robustness report that is about forecasts and hot spots."""

from itertools import pairwise

import numpy as np

from ...forecast.calendar import backtest_origins
from ...schemas.base import Progress, stage
from ...schemas.report import ForecastPoint, ForecastReport, ForecastTrial
from ...schemas.robustness import ReportRequest
from ...trained import TrainedModel
from ..moved import most_moved
from .hot_spots import hot_spot_flips
from .ranking import top_count
from .run import MAX_ATTACKS, chosen_regions, run_forecast_attacks
from .top import top_flips
from .wording import summary

_ATTACKS = 0.75
"""Their part of the work. The rest is the search for flips."""


def forecast_reports(
    model: TrainedModel, request: ReportRequest, progress: Progress
) -> dict[str, ForecastReport]:
    city, reports = model.checkpoint.city, {}
    places = model.predictor.places(model.predictor.counts)
    split = _ATTACKS if request.nearest else 1
    results = run_forecast_attacks(model, places, request, stage(progress, 0, split))
    chosen, steps = chosen_regions(city, request), np.linspace(split, 1, len(results) + 1).tolist()
    for (target, found), ends in zip(results.items(), pairwise(steps), strict=True):
        history, attacked = city.histories[target], found.attacked
        origins, horizon = backtest_origins(history.period, len(history))
        top = top_count(~np.isnan(city.targets[target]))
        part, flips = stage(progress, *ends), None
        # Each of its passes forecasts every target, so for many it would cost their square.
        if request.nearest and len(results) <= MAX_ATTACKS:
            flips = top_flips(model, places, target, chosen, horizon, stage(part, 0, 0.3))
        reports[target] = ForecastReport(
            summary=summary(city, found, top, request),
            target=target,
            origins=history.starts()[origins].tolist(),
            horizon=horizon,
            clean=found.clean.metrics,
            attacked=attacked.assessment.metrics,
            source=attacked.source,
            gradients_misleading=attacked.source in ("random", "search"),
            top_regions=top,
            most_top_changed=found.most_top_changed,
            attacked_with=found.attacked_with,
            curve=[
                ForecastPoint(epsilon=f.epsilon, metrics=f.assessment.metrics) for f in found.curve
            ],
            trials=[
                ForecastTrial(source=f.source, epsilon=f.epsilon, metrics=f.assessment.metrics)
                for f in found.trials
            ],
            most_moved=most_moved(city, found.clean, attacked.assessment),
            shifts=dict(zip(city.ids, attacked.assessment.shifts.tolist(), strict=True)),
            top_flips=flips,
            hot_spots=hot_spot_flips(city, target, chosen, request.nearest, stage(part, 0.3, 1)),
        )
    return reports
