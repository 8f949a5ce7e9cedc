"""The robustness report, after Carlini et al., "On Evaluating Adversarial Robustness", 2019."""

import numpy as np

from model.attacks.audit import Evidence, audit
from model.attacks.wording import heading, summary
from model.checkpoint import Checkpoint
from model.city import City
from model.predictor import Predictor
from model.probe import Probe
from model.questions.base import Progress, no_progress
from model.questions.report import CurvePoint, MovedRegion, Report, TableDamage, TaskReport, Trial
from model.questions.robustness import ReportRequest

REGIONS_LISTED = 10


def report(
    checkpoint: Checkpoint,
    predictor: Predictor,
    request: ReportRequest,
    progress: Progress = no_progress,
) -> Report:
    scope, evidence = audit(Probe(checkpoint, predictor), request, progress)
    tasks = {name: _task_report(checkpoint.city, found) for name, found in evidence.items()}
    progress(1)
    return Report(**dict(heading(checkpoint, scope, request)), tasks=tasks, parameters=request)


def _task_report(city: City, found: Evidence) -> TaskReport:
    task, attacked = found.task, found.attacked
    return TaskReport(
        target=task.target,
        metric=task.metric,
        clean=task.clean.metrics,
        attacked=attacked.verdict.metrics,
        source=attacked.source,
        gradients_misleading=attacked.source in ("random", "search"),
        summary=summary(found),
        curve=[CurvePoint(epsilon=f.epsilon, metrics=f.verdict.metrics) for f in found.curve],
        trials=[
            Trial(source=f.source, epsilon=f.epsilon, metrics=f.verdict.metrics)
            for f in found.trials
        ],
        most_moved=_most_moved(city, found),
        tables=_table_damage(found),
        shifts=dict(zip(city.ids, attacked.verdict.shifts.tolist(), strict=True)),
    )


def _most_moved(city: City, found: Evidence) -> list[MovedRegion]:
    clean, attacked = found.task.clean, found.attacked.verdict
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


def _table_damage(found: Evidence) -> list[TableDamage]:
    harm = {
        name: max(f.verdict.harm - found.task.clean.harm, 0) for name, f in found.tables.items()
    }
    return [
        TableDamage(
            table=name,
            metrics=found.tables[name].verdict.metrics,
            share=harm[name] / (sum(harm.values()) or 1),
        )
        for name in sorted(harm, key=lambda name: -harm[name])
    ]
