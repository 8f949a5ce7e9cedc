"""The robustness report, after Carlini et al., "On Evaluating Adversarial Robustness", 2019."""

import numpy as np

from ..data.city import City
from ..predictor import Predictor
from ..schemas.base import Progress, no_progress
from ..schemas.report import CurvePoint, MovedRegion, Report, TableDamage, TaskReport, Trial
from ..schemas.robustness import ReportRequest
from ..storage.checkpoint import Checkpoint
from ..trained import TrainedModel
from .run import TaskResult, run_attacks
from .wording import heading, summary

REGIONS_LISTED = 10


def report(
    checkpoint: Checkpoint,
    predictor: Predictor,
    request: ReportRequest,
    progress: Progress = no_progress,
) -> Report:
    scope, results = run_attacks(TrainedModel(checkpoint, predictor), request, progress)
    tasks = {name: _task_report(checkpoint.city, found, request) for name, found in results.items()}
    progress(1)
    return Report(**dict(heading(checkpoint, scope, request)), tasks=tasks, parameters=request)


def _task_report(city: City, found: TaskResult, request: ReportRequest) -> TaskReport:
    task, attacked = found.task, found.attacked
    return TaskReport(
        target=task.target,
        metric=task.metric,
        clean=task.clean.metrics,
        attacked=attacked.assessment.metrics,
        source=attacked.source,
        gradients_misleading=attacked.source in ("random", "search"),
        summary=summary(city, found, request),
        curve=[CurvePoint(epsilon=f.epsilon, metrics=f.assessment.metrics) for f in found.curve],
        trials=[
            Trial(source=f.source, epsilon=f.epsilon, metrics=f.assessment.metrics)
            for f in found.trials
        ],
        most_moved=_most_moved(city, found),
        tables=_table_damage(found),
        shifts=dict(zip(city.ids, attacked.assessment.shifts.tolist(), strict=True)),
    )


def _most_moved(city: City, found: TaskResult) -> list[MovedRegion]:
    clean, attacked = found.task.clean, found.attacked.assessment
    # A region that changed cluster comes before one whose embedding merely moved.
    order = np.lexsort((-abs(attacked.shifts), attacked.values == clean.values))
    return [
        MovedRegion(
            region_id=city.ids[row],
            clean=clean.values[row],
            attacked=attacked.values[row],
            shift=attacked.shifts[row],
        )
        for row in order[:REGIONS_LISTED]
        if attacked.shifts[row]
    ]


def _table_damage(found: TaskResult) -> list[TableDamage]:
    harm = {
        name: max(f.assessment.harm - found.task.clean.harm, 0) for name, f in found.tables.items()
    }
    return [
        TableDamage(
            table=name,
            metrics=found.tables[name].assessment.metrics,
            share=harm[name] / (sum(harm.values()) or 1),
        )
        for name in sorted(harm, key=lambda name: -harm[name])
    ]
