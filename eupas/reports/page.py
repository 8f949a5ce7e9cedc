"""A robustness report as one HTML page that has no script and loads nothing."""

from functools import partial

from eupas.model.attacks.wording import condition
from eupas.model.pages.environment import environment
from eupas.model.schemas.certificate import Certificate
from eupas.model.schemas.records import RecordsReport
from eupas.model.schemas.report import PushReport, Report
from eupas.model.schemas.robustness import forecast_tasks, target_tasks
from eupas.model.storage.checkpoint import Checkpoint
from eupas.model.words import plain
from eupas.reports import figures

AnyReport = Report | PushReport | RecordsReport | Certificate
_TEMPLATES = {
    Report: "report.html",
    PushReport: "push.html",
    RecordsReport: "records.html",
    Certificate: "certificate.html",
}


def render(report: AnyReport, checkpoint: Checkpoint) -> str:
    city = checkpoint.city
    template = environment(city, __package__).get_template(_TEMPLATES[type(report)])
    forecasts = {
        name: f"{plain(target)} forecasts" for name, target in forecast_tasks(city).items()
    }
    return template.render(
        report=report,
        figures=figures,
        condition=partial(condition, city),
        task_names=target_tasks(city) | forecasts,
    )
