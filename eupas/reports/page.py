"""A robustness report as one HTML page that has no script and loads nothing."""

from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from eupas.model.schemas.report import PushReport, Report, figure
from eupas.model.storage.checkpoint import Checkpoint
from eupas.reports import figures


def render(report: Report | PushReport, checkpoint: Checkpoint) -> str:
    city = checkpoint.city
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["figure"] = figure
    templates.filters["region"] = lambda i: (
        (city.names and city.names[city.row(i)]) or f"Region {i}"
    )
    return templates.get_template(
        "push.html" if isinstance(report, PushReport) else "report.html"
    ).render(
        report=report,
        city=city,
        figures=figures,
        base_style=files("eupas.app").joinpath("page/css/base.css").read_text("utf-8"),
    )
