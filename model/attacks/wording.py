"""The sentences of a report."""

from ..schemas.report import Metric, ReportHeader, figure
from ..schemas.robustness import NoiseRequest, PushRequest, ReportRequest
from ..storage.checkpoint import Checkpoint
from .run import TaskResult
from .scope import Scope
from .tasks import Assessment

_METRICS: dict[Metric, str] = {
    "mae": "The MAE of the median",
    "nmi": "NMI against the reference districts",
    "nmi_to_clean": "NMI against the clean clusters",
}
_SOURCES = {
    "gradient": "the gradient attack",
    "random": "random changes of the same size",
    "search": "a gradient-free search",
    "poisson": "Poisson noise",
    "lost": "lost records",
}


def heading(
    checkpoint: Checkpoint, scope: Scope, request: ReportRequest | PushRequest
) -> ReportHeader:
    return ReportHeader(
        threat_model=_threat_model(scope, request),
        city=checkpoint.city.name,
        synthetic=checkpoint.city.synthetic,
        model=checkpoint.settings.model,
        checkpoint=checkpoint.digest,
    )


def summary(found: TaskResult) -> str:
    metric, source = found.task.metric, found.attacked.source

    def quoted(assessment: Assessment) -> str:
        return figure(getattr(assessment.metrics, metric))

    text = (
        f"{_METRICS[metric]} goes from {quoted(found.task.clean)} to "
        f"{quoted(found.attacked.assessment)} under {_SOURCES[source]}."
    )
    if source in ("random", "search"):
        text += (
            f" The gradients are misleading: the gradient attack reached only "
            f"{quoted(found.trials[0].assessment)}, so the control's figure is the one quoted."
        )
    return text


def _threat_model(scope: Scope, request: ReportRequest | PushRequest) -> str:
    ids = {request.region_id} if isinstance(request, PushRequest) else set(request.region_ids or ())
    where = "every region"
    if ids:
        where = f"region {min(ids)!r}" if len(ids) == 1 else f"{len(ids):,} chosen regions"
    cells = f"{', '.join(scope.tables)} of {where}"
    if isinstance(request, NoiseRequest):
        text = (
            f"There is no attacker. After training, in the {cells}, either each cell gains Poisson "
            f"noise of mean 1, or each record is lost, with probability {request.epsilon:g}. "
            f"The worst of {request.steps:,} draws of each kind is reported."
        )
    else:
        text = (
            "The attacker knows the model and the recorded values, and edits the counts after "
            f"training. Each count c in the {cells} may move by up to {request.epsilon:g} c + "
            f"{request.slack:g}, and stays at or above zero."
        )
    if any(map(scope.counts.are_attributes, scope.tables)):
        text += " For an attribute, one record is a tenth of its standard deviation."
    if scope.sampled:
        text += " Only a random sample of the pairs of regions without trips may gain any."
    return text + " Every figure is what the service would answer on the changed counts."
