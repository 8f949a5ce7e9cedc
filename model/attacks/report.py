"""The robustness report, after Carlini et al., "On Evaluating Adversarial Robustness", 2019."""

from ..data.city import City
from ..predictor import Predictor
from ..schemas.base import Progress, no_progress, stage
from ..schemas.report import CurvePoint, Report, TableDamage, TaskReport, Trial
from ..schemas.robustness import ReportRequest
from ..storage.checkpoint import Checkpoint
from ..trained import TrainedModel
from .forecasts.report import forecast_reports
from .forecasts.wording import threat_model
from .moved import most_moved
from .run import TaskResult, run_attacks
from .wording import counts_threat_model, header, summary


def report(
    checkpoint: Checkpoint,
    predictor: Predictor,
    request: ReportRequest,
    progress: Progress = no_progress,
) -> Report:
    city, model = checkpoint.city, TrainedModel(checkpoint, predictor)
    request.check(city)
    progress(0)
    on_counts, on_histories = request.count_tasks(city), request.forecast_targets(city)
    split = len(on_counts) / (len(on_counts) + len(on_histories))
    tasks, forecasts, threats = {}, {}, []
    if on_counts:
        scope, results = run_attacks(model, request, stage(progress, 0, split))
        tasks = {name: _task_report(city, found, request) for name, found in results.items()}
        threats.append(counts_threat_model(city, scope, request))
    if on_histories:
        forecasts = forecast_reports(model, request, stage(progress, split, 1))
        threats.append(threat_model(city, request))
    progress(1)
    head = header(checkpoint, " ".join(threats), [task.target for task in tasks.values()])
    return Report(**dict(head), tasks=tasks, forecasts=forecasts, parameters=request)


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
        most_moved=most_moved(city, task.clean, attacked.assessment),
        tables=_table_damage(found),
        shifts=dict(zip(city.ids, attacked.assessment.shifts.tolist(), strict=True)),
    )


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
