"""Runs a request's trials at each origin of a backtest, and averages them over the origins."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import torch
from torch import Tensor

from ...arrays import Array
from ...data.city import City
from ...forecast.forecaster import Forecaster
from ...forecast.places import Places
from ...schemas.base import Progress, stage
from ...schemas.robustness import FgsmRequest, NoiseRequest, PgdRequest, ReportRequest
from ...trained import TrainedModel
from ..evaluator import Evaluator, Finding
from ..pgd import SignGradient
from ..tasks import Assessment
from ..trials import Outcome, adds_phantoms, findings, passes
from .origin import Origin, origins
from .tasks import DevianceTask, averaged

MAX_ATTACKS = 6
"""Up to so many of a forecaster's targets are attacked one by one, and more get fewer attacks.

A pass forecasts them all, so an attack each would cost the square of their number. But they read
one another, so those that share an attack suffer less than each would alone.
"""


@dataclass(frozen=True)
class OriginResult:
    """What was found against one target at one origin."""

    clean: Assessment
    found: list[Finding]
    most_top_changed: float
    attacked_with: list[str]


@dataclass(frozen=True)
class ForecastResult(Outcome):
    """Its figures are means over the origins. Its regions' values are those of the last."""

    clean: Assessment
    most_top_changed: float
    attacked_with: list[str]


def run_forecast_attacks(
    model: TrainedModel, places: Places, request: ReportRequest, progress: Progress
) -> dict[str, ForecastResult]:
    city, predictor = model.checkpoint.city, model.predictor
    targets = request.forecast_targets(city)
    groups: dict[tuple[Forecaster, ...], list[str]] = {}
    for name in city.histories:
        if name in targets:
            groups.setdefault(predictor.weights.forecasters.backtest(name), []).append(name)
    done, count = 0, sum(map(len, groups))
    chosen = torch.tensor(chosen_regions(city, request), device=predictor.counts.pairs.device)
    found: dict[str, list[OriginResult]] = {name: [] for name in targets}
    for backtest, own in groups.items():
        for origin in origins(
            model.checkpoint, backtest, places, own, chosen, adds_phantoms(request)
        ):
            part = stage(progress, done / count, (done + 1) / count)
            for k, result in attack_origin(origin, request, part).items():
                found[origin.forecaster.targets[k]].append(_without_points(result))
            done += 1
    return {name: _over_origins(each, request) for name, each in found.items()}


def chosen_regions(city: City, request: ReportRequest) -> Array:
    """[N], true for the regions whose history may change."""
    return np.isin(np.arange(len(city)), [city.row(i) for i in request.region_ids or city.ids])


def attack_origin(
    origin: Origin, request: ReportRequest, progress: Progress
) -> dict[int, OriginResult]:
    """For each of its targets, by its place in the panel."""
    groups = _groups(list(origin.truths), request)
    tasks = [DevianceTask(origin, group) for group in groups]
    planned = passes(tasks, request)
    if not isinstance(request, NoiseRequest):
        planned += len(tasks) * (2 + _further_steps(request))
    evaluator = Evaluator(
        lambda point, _: origin.forecast(point), origin.clean, origin.cells, progress, planned
    )
    results = {}
    for group, task, found in zip(groups, tasks, findings(evaluator, tasks, request), strict=True):
        tried = [f.assessment for f in found if f.epsilon == request.epsilon]
        if not isinstance(request, NoiseRequest):
            tried += _aimed_at_top(origin, evaluator, task, request)
        for i, k in enumerate(group):
            results[k] = OriginResult(
                task.clean.parts[i],
                [replace(f, assessment=f.assessment.parts[i]) for f in found],
                max(dict(assessment.parts[i].metrics)["top_changed"] for assessment in tried),
                [origin.forecaster.targets[other] for other in group if other != k],
            )
    return results


def _groups(places: list[int], request: ReportRequest) -> list[list[int]]:
    """The targets that are attacked together. Noise serves any number with the same passes."""
    count = len(places)
    if not isinstance(request, NoiseRequest):
        count = min(count, max(MAX_ATTACKS**2 // count, 1))
    return [places[first::count] for first in range(count)]


def _aimed_at_top(
    origin: Origin,
    evaluator: Evaluator[Tensor],
    task: DevianceTask,
    request: FgsmRequest | PgdRequest,
) -> Iterator[Assessment]:
    """The deviance is raised most in other ways than by reordering the busiest regions."""
    budget = origin.cells.budget(request.epsilon, request.slack)
    attack = SignGradient(partial(evaluator.answer, [task]), budget, task.top_loss)
    size = request.step_size if isinstance(request, PgdRequest) else 0
    for iterate in attack.iterates(attack.fgsm(), _further_steps(request), size):
        yield evaluator.assess(task, budget.at(iterate.position), iterate.answer)


def _further_steps(request: FgsmRequest | PgdRequest) -> int:
    """After the first step at the top regions, which does nearly all that can be done."""
    return (request.steps - 1) // 4


def _without_points(result: OriginResult) -> OriginResult:
    """Each is as large as the history."""
    return replace(result, found=[replace(f, point=torch.empty(0)) for f in result.found])


def _over_origins(each: Sequence[OriginResult], request: ReportRequest) -> ForecastResult:
    found = [
        replace(same[-1], assessment=averaged([f.assessment for f in same]))
        for same in zip(*(result.found for result in each), strict=True)
    ]
    return ForecastResult(
        **vars(Outcome.of(found, request)),
        clean=averaged([result.clean for result in each]),
        most_top_changed=float(np.mean([result.most_top_changed for result in each])),
        attacked_with=each[0].attacked_with,
    )
