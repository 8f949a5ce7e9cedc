"""The sentences of a report."""

from collections.abc import Container, Iterable

from .. import words
from ..data.city import City
from ..schemas.report import Metric, ReportHeader, figure
from ..schemas.robustness import NoiseRequest, PushRequest, ReportRequest
from ..storage.checkpoint import Checkpoint
from .run import TaskResult
from .scope import Scope
from .tasks import Assessment

_MATCHES: dict[Metric, str] = {
    "nmi": "the city's own districts",
    "nmi_to_clean": "those of the untouched data",
}
MOVEMENT_ONLY = "It is transferred from other cities, with no record here to measure an error by"
_CONTROLS = {"random": "Random changes of the same size", "search": "A blind search"}


def header(
    checkpoint: Checkpoint, threat_model: str, targets: Container[str | None] = ()
) -> ReportHeader:
    return ReportHeader(
        threat_model=threat_model,
        city=checkpoint.city.name,
        synthetic=checkpoint.city.synthetic,
        model=checkpoint.settings.model,
        checkpoint=checkpoint.digest,
        transferred=[name for name in checkpoint.city.transferred if name in targets],
    )


def summary(city: City, found: TaskResult, request: ReportRequest) -> str:
    metric, target, source = found.task.metric, found.task.target, found.attacked.source

    def quoted(assessment: Assessment) -> str:
        value = getattr(assessment.metrics, metric)
        return figure(value) if target else f"{value:.2f}"

    clean, attacked = found.task.clean, found.attacked.assessment
    rises = getattr(attacked.metrics, metric) > getattr(clean.metrics, metric)
    change = f"{'grows' if rises else 'falls'} from {quoted(clean)} to {quoted(attacked)}"
    if quoted(clean) == quoted(attacked):
        change = f"stays at {quoted(clean)}"
    if target is None:
        result = f"the clusters' match with {_MATCHES[metric]} {change}, where 1 is perfect"
    elif metric == "mean_shift":
        result = (
            f"the estimate of {words.plain(target)} moves by {quoted(attacked)} in the average "
            f"region. {MOVEMENT_ONLY}"
        )
    elif unit := city.kind(target).adds_up is not False and words.unit(target):
        result = f"the average error {change} {unit} a region"
    else:
        result = f"a region's average error in {words.plain(target)} {change}"
    text = f"If {condition(city, request, source)}, {result}."
    if source in _CONTROLS:
        text += (
            f" {_CONTROLS[source]} did that. The gradient attack reached only "
            f"{quoted(found.trials[0].assessment)}, so its gradients are misleading here."
        )
    return text


def condition(city: City, request: ReportRequest | PushRequest, source: str = "gradient") -> str:
    """What was done to the data, to follow "if"."""
    share = f"{figure(100 * request.epsilon)}%"
    of = f" of {_tables(request.tables)}" if request.tables else ""
    of += f" in {where}" if (where := _chosen_regions(city, request)) else ""
    if not isinstance(request, NoiseRequest):
        extra = f" plus {request.slack:g}" if request.slack else ""
        return f"every count{of} may be off by {share}{extra}"
    if source == "lost":
        return f"{share} of the records{of} are lost"
    return f"{share} of the counts{of} gain about one stray record"


def _tables(names: Iterable[str]) -> str:
    return words.listed([words.plain(name) for name in dict.fromkeys(names)])


def _chosen_regions(city: City, request: ReportRequest | PushRequest) -> str | None:
    ids = {request.region_id} if isinstance(request, PushRequest) else set(request.region_ids or ())
    if len(ids) > 1:
        return f"{len(ids):,} chosen regions"
    return words.region_name(city, city.row(ids.pop())) if ids else None


def counts_threat_model(city: City, scope: Scope, request: ReportRequest | PushRequest) -> str:
    cells = f"{_tables(scope.tables)} of {_chosen_regions(city, request) or 'every region'}"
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
    return text + " An attack's figures are what the service would answer on those counts."
