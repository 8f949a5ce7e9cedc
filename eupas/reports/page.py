"""A robustness report as one HTML page that has no script and loads nothing."""

from eupas.model.attacks.wording import condition
from eupas.model.pages.environment import environment
from eupas.model.schemas.report import PushReport, Report
from eupas.model.schemas.robustness import forecast_tasks, target_tasks
from eupas.model.storage.checkpoint import Checkpoint
from eupas.model.words import plain
from eupas.reports import figures


def render(report: Report | PushReport, checkpoint: Checkpoint) -> str:
    city, name = checkpoint.city, "push.html" if isinstance(report, PushReport) else "report.html"
    template = environment(city, __package__).get_template(name)
    forecasts = {
        name: f"{plain(target)} forecasts" for name, target in forecast_tasks(city).items()
    }
    return template.render(
        report=report,
        figures=figures,
        condition=condition(city, report.parameters),
        task_names=target_tasks(city) | forecasts,
    )
