"""Runs the attacks that a request asks for, with their controls."""

from dataclasses import dataclass, replace

from torch import Generator

from ..schemas.base import Progress, no_progress
from ..schemas.robustness import (
    LAND_USE,
    FgsmRequest,
    NoiseRequest,
    PgdRequest,
    ReportRequest,
    target_tasks,
)
from ..trained import TrainedModel
from .controls import RANDOM_DRAWS, SEARCH_QUERIES, random_changes, search
from .evaluator import Evaluator, Finding, worst
from .gradient import gradient_findings, planned_passes
from .noise import FAULTS, noise_findings, noise_shares
from .scope import Scope
from .tasks import LandUseTask, TargetTask, Task


@dataclass(frozen=True)
class TaskResult:
    """All that was found against one task."""

    task: Task
    trials: list[Finding]
    curve: list[Finding]
    attacked: Finding
    tables: dict[str, Finding]
    """The attacked point's changes to each table alone."""


def run_attacks(
    model: TrainedModel, request: ReportRequest, progress: Progress = no_progress
) -> tuple[Scope, dict[str, TaskResult]]:
    city = model.checkpoint.city
    request.check(city)
    progress(0)
    targets = target_tasks(city)
    named: dict[str, Task] = {
        name: TargetTask(model, targets[name]) if name in targets else LandUseTask(model, request.k)
        for name in dict.fromkeys(request.tasks or [*targets, LAND_USE])
    }
    tasks = list(named.values())
    phantoms = isinstance(request, NoiseRequest) or request.slack > 0
    scope = Scope.of(
        city,
        model.predictor.counts,
        request.tables,
        request.region_ids,
        Generator().manual_seed(request.seed) if phantoms else None,
    )
    evaluator = Evaluator(model, scope, progress, _passes(request, tasks, len(scope.tables)))
    run = (
        _noise(evaluator, tasks, request)
        if request.method == "noise"
        else _attack(evaluator, tasks, request)
    )
    return scope, dict(zip(named, run, strict=True))


def _attack(
    evaluator: Evaluator, tasks: list[Task], request: FgsmRequest | PgdRequest
) -> list[TaskResult]:
    epsilon, generator = request.epsilon, Generator().manual_seed(request.seed)
    budget = evaluator.scope.budget(epsilon, request.slack)
    controls = [
        run(evaluator, tasks, budget, epsilon, generator) for run in (random_changes, search)
    ]
    results = []
    for task in tasks:
        curve = gradient_findings(evaluator, task, request)
        trials = [f for f in curve if f.epsilon == epsilon] + [found[task] for found in controls]
        curve = [
            replace(worst([f, *trials]), epsilon=f.epsilon) if f.epsilon >= epsilon else f
            for f in curve
        ]
        results.append(_result(evaluator, task, trials, curve, worst(trials)))
    return results


def _noise(evaluator: Evaluator, tasks: list[Task], request: NoiseRequest) -> list[TaskResult]:
    results = []
    for task, trials in noise_findings(evaluator, tasks, request).items():
        curve = {s: worst(f for f in trials if f.epsilon == s) for s in noise_shares(request)}
        results.append(_result(evaluator, task, trials, [*curve.values()], curve[request.epsilon]))
    return results


def _result(
    evaluator: Evaluator, task: Task, trials: list[Finding], curve: list[Finding], attacked: Finding
) -> TaskResult:
    tables = {
        name: evaluator.worst_of(
            [evaluator.scope.only(name, attacked.point)], [task], attacked.source, attacked.epsilon
        )[task]
        for name in evaluator.scope.tables
    }
    return TaskResult(task, trials, curve, attacked, tables)


def _passes(request: ReportRequest, tasks: list[Task], tables: int) -> int:
    if isinstance(request, NoiseRequest):
        return (
            len(FAULTS) * (1 + (len(noise_shares(request)) - 1) * request.steps)
            + len(tasks) * tables
        )
    return (
        RANDOM_DRAWS
        + SEARCH_QUERIES
        + sum(1 + planned_passes(task, request) + tables for task in tasks)
    )
