"""Runs the attacks on the counts that a request asks for, with the graphs rebuilt in each pass."""

from dataclasses import dataclass

from torch import Generator, Tensor

from ..predictor import Answer
from ..schemas.base import Progress, no_progress
from ..schemas.robustness import ReportRequest, target_tasks
from ..trained import TrainedModel
from .evaluator import Evaluator, Finding
from .scope import Scope
from .tasks import LandUseTask, MovementTask, TargetTask, Task
from .trials import Outcome, adds_phantoms, findings, passes


@dataclass(frozen=True)
class TaskResult(Outcome):
    """All that was found against one task."""

    task: Task
    tables: dict[str, Finding]
    """The attacked point's changes to each table alone."""


def run_attacks(
    model: TrainedModel, request: ReportRequest, progress: Progress = no_progress
) -> tuple[Scope, dict[str, TaskResult]]:
    city, predictor = model.checkpoint.city, model.predictor
    request.check(city)
    progress(0)
    targets = target_tasks(city)

    def task_for(target: str | None) -> Task:
        if target is None:
            return LandUseTask(model, request.k)
        return (MovementTask if target in city.transferred else TargetTask)(model, target)

    named = {name: task_for(targets.get(name)) for name in request.count_tasks(city)}
    tasks = list(named.values())
    phantoms = Generator().manual_seed(request.seed) if adds_phantoms(request) else None
    scope = Scope.of(city, predictor.counts, request.tables, request.region_ids, phantoms)

    def answer(point: Tensor, heads: list[str]) -> Answer:
        return predictor(scope.counts_at(point), targets=heads)

    planned = passes(tasks, request) + len(tasks) * len(scope.tables)
    evaluator = Evaluator(answer, predictor.clean, scope, progress, planned)

    def result(task: Task, found: list[Finding]) -> TaskResult:
        outcome = Outcome.of(found, request)
        worst = outcome.attacked
        tables = {
            name: evaluator.worst_of(
                [scope.only(name, worst.point)], [task], worst.source, worst.epsilon
            )[task]
            for name in scope.tables
        }
        return TaskResult(outcome.trials, outcome.curve, worst, task, tables)

    results = map(result, tasks, findings(evaluator, tasks, request))
    return scope, dict(zip(named, results, strict=True))
