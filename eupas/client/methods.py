"""A typed method for each question, over one abstract `ask`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from numbers import Real
from typing import TypeVar, get_args

from pydantic import BaseModel, ValidationError

from eupas.app.schemas import JobStatus
from eupas.client import summaries  # noqa: F401
from eupas.model.analysis.paging import P, every_page
from eupas.model.errors import ArgumentError
from eupas.model.questions import registry
from eupas.model.questions.question import A, Question, R
from eupas.model.schemas.arguments import InvalidFieldsError
from eupas.model.schemas.briefing import Briefing, BriefingRequest
from eupas.model.schemas.certificate import Certificate, CertifyRequest
from eupas.model.schemas.cities import ModelCard
from eupas.model.schemas.effects import Effects
from eupas.model.schemas.evaluation import Evaluation
from eupas.model.schemas.explanation import Explanation
from eupas.model.schemas.forecasts import ForecastBody, Forecasts, RegionHistory
from eupas.model.schemas.land_use import LandUse
from eupas.model.schemas.prediction import Edit, PredictBody, Predictions
from eupas.model.schemas.rates import Rates
from eupas.model.schemas.records import RecordsReport, RecordsRequest
from eupas.model.schemas.regions import (
    MAX_PAGE_SIZE,
    Embedding,
    FeatureCollection,
    Region,
    RegionDetail,
)
from eupas.model.schemas.report import PushReport, Report
from eupas.model.schemas.robustness import PgdRequest, PushRequest, ReportRequest
from eupas.model.schemas.similarity import SimilarRegions
from eupas.model.schemas.trends import Trends

Id = str | int
OnJob = Callable[[JobStatus], None]
M = TypeVar("M", bound=BaseModel)


def checked(kind: type[M], **fields: object) -> M:
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        raise InvalidFieldsError.of(error) from None


def _check_request(request: object, *kinds: type) -> None:
    if not isinstance(request, kinds):
        names = " or ".join(f"eupas.{kind.__name__}" for kind in kinds)
        raise ArgumentError(f"request: Give an {names}, and not {type(request).__name__}.")


def _listed(region_ids: object) -> object:
    return [region_ids] if isinstance(region_ids, Id | Real) else region_ids


class QuestionMethods(ABC):
    """What `eupas.Model` and `eupas.Client` share."""

    @abstractmethod
    def ask(self, question: Question[R, A], request: R, on_job: OnJob | None = None) -> A:
        """The answer to any question of the list. `on_job` hears the progress of a job."""

    def model(self) -> ModelCard:
        """The model's data, settings, accuracy beside its baselines, and limits."""
        return self._ask_with(registry.MODEL_CARD)

    def evaluation(self) -> Evaluation:
        """Held-out accuracy and backtests, beside plain methods."""
        return self.model().evaluation

    def regions(self, search: str | None = None) -> list[Region]:
        """Every region, or those with `search` in their id or name."""
        text = None if search is None else str(search)
        pages = self._pages(registry.REGIONS, q=text, limit=MAX_PAGE_SIZE)
        return [region for page in pages for region in page.regions]

    def region(self, region_id: Id) -> RegionDetail:
        return self._ask_with(registry.REGION, region_id=region_id)

    def locate(self, *, lon: float, lat: float) -> RegionDetail:
        return self._ask_with(registry.LOCATE, lon=lon, lat=lat)

    def shapes(self, *, exact: bool = False) -> FeatureCollection:
        """GeoJSON. Large outlines are simplified unless `exact`."""
        return self._ask_with(registry.SHAPES, exact=exact)

    def embedding(self, region_id: Id) -> Embedding:
        return self._ask_with(registry.EMBEDDING, region_id=region_id)

    def embeddings(self) -> list[Embedding]:
        pages = self._pages(registry.EMBEDDINGS, limit=MAX_PAGE_SIZE)
        return [embedding for page in pages for embedding in page.embeddings]

    def similar(
        self, region_id: Id, k: int = 10, *, in_city: "str | QuestionMethods | None" = None
    ) -> SimilarRegions:
        """`in_city` shares this city's base: a served name for a client, a model for a model."""
        return self._ask_across(registry.SIMILAR, in_city, region_id=region_id, k=k)

    def predict(
        self,
        target: str,
        region_ids: Id | Iterable[Id] | None = None,
        scenario: Iterable[Edit | Mapping[str, object]] | None = None,
    ) -> Predictions:
        """Expected values, medians and 90% intervals, for all regions unless some are named."""
        body = checked(PredictBody, region_ids=_listed(region_ids), scenario=scenario)
        return self._ask_with(registry.PREDICT, target=target, **dict(body))

    def outliers(self, target: str) -> Predictions:
        """The regions whose recorded value falls outside its interval, furthest first."""
        return self._ask_with(registry.OUTLIERS, target=target)

    def explain(self, target: str, region_id: Id) -> Explanation:
        """What raises and lowers a region's expected value."""
        return self._ask_with(registry.EXPLANATION, target=target, region_id=region_id)

    def effects(self, target: str) -> Effects:
        """Each category's association with the target across the city, with an interval."""
        return self._ask_with(registry.EFFECTS, target=target)

    def forecast(
        self,
        target: str,
        region_ids: Id | Iterable[Id] | None = None,
        horizon: int = 1,
        *,
        last_only: bool = False,
        sums_only: bool = False,
    ) -> Forecasts:
        """Counts in the next `horizon` periods, for all regions unless some are named."""
        options = {"horizon": horizon, "last_only": last_only, "sums_only": sums_only}
        body = checked(ForecastBody, region_ids=_listed(region_ids), **options)
        return self._ask_with(registry.FORECAST, target=target, **dict(body))

    def history(self, target: str, region_id: Id) -> RegionHistory:
        """A region's recorded counts, with the backtest's forecasts."""
        return self._ask_with(registry.HISTORY, target=target, region_id=region_id)

    def trends(self, target: str, window: int | None = None) -> Trends:
        """Which regions really rose or fell in the last `window` periods, and the hot spots."""
        return self._ask_with(registry.TRENDS, target=target, window=window)

    def rates(self, target: str, per: str, window: int | None = None) -> Rates:
        """Raw and smoothed rates per 1,000 of the attribute `per`, with 90% intervals."""
        return self._ask_with(registry.RATES, target=target, per=per, window=window)

    def brief(
        self,
        targets: str | Iterable[str] | None = None,
        horizon: int = 1,
        *,
        last_only: bool = False,
    ) -> Briefing:
        """One self-contained page to print or send, on every target unless some are named."""
        options = {"horizon": horizon, "last_only": last_only}
        return self.ask(
            registry.BRIEFING,
            checked(BriefingRequest, targets=_listed(targets), **options),
        )

    def land_use(self, k: int | None = None, *, contiguous: bool = False) -> LandUse:
        return self._ask_with(registry.LAND_USE, k=k, contiguous=contiguous)

    def robustness(
        self, request: ReportRequest | None = None, *, on_job: OnJob | None = None
    ) -> Report:
        """A report on FGSM, PGD (the default) or noise. `on_job` hears the job's progress."""
        request = PgdRequest() if request is None else request
        _check_request(request, *get_args(ReportRequest))
        question: Question[ReportRequest, Report] = registry.QUESTIONS[request.method]
        return self.ask(question, request, on_job)

    def push(self, request: PushRequest, *, on_job: OnJob | None = None) -> PushReport:
        """How far a region's predictions can be pushed by tampering with its own counts."""
        _check_request(request, PushRequest)
        return self.ask(registry.PUSH, request, on_job)

    def records(
        self, request: RecordsRequest | None = None, *, on_job: OnJob | None = None
    ) -> RecordsReport:
        """How far errors in the recorded targets can move the predictions."""
        request = RecordsRequest() if request is None else request
        _check_request(request, RecordsRequest)
        return self.ask(registry.RECORDS, request, on_job)

    def certify(
        self, request: CertifyRequest | None = None, *, on_job: OnJob | None = None
    ) -> Certificate:
        """Proved limits on each region's prediction under tampered counts."""
        request = CertifyRequest() if request is None else request
        _check_request(request, CertifyRequest)
        return self.ask(registry.CERTIFY, request, on_job)

    def _ask_with(self, question: Question[R, A], **fields: object) -> A:
        return self.ask(question, self._request(question, fields))

    def _ask_across(self, question: Question[R, A], in_city: object, **fields: object) -> A:
        if not isinstance(in_city, str | None):
            raise ArgumentError(
                "in_city: Give a client the name of a served city, and a model another "
                f"eupas.Model. This {type(self).__name__} cannot take a {type(in_city).__name__}."
            )
        return self._ask_with(question, in_city=in_city, **fields)

    def _request(self, question: Question[R, A], fields: Mapping[str, object]) -> R:
        return checked(question.request, **fields)

    def _pages(self, question: Question[R, P], **fields: object) -> Iterator[P]:
        return every_page(lambda offset: self._ask_with(question, offset=offset, **fields))
