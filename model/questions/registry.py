"""The list of questions. It loads neither torch nor scikit-learn.

A new question takes its schema, its function, an entry here and a method in
`eupas.client.methods`. Its route, queue and job result follow from the entry.
"""

from typing import Any

from ..analysis import regions, shapes
from ..analysis.effects import effects
from ..analysis.model_card import model_card
from ..analysis.predictions import outliers, predict, predict_json
from ..analysis.rates import rates
from ..analysis.similarity import similar, similar_across
from ..forecast.answers import forecast, forecast_json, history
from ..forecast.trends import trends
from ..pages.briefing import briefing
from ..schemas.base import Request
from ..schemas.briefing import Briefing, BriefingRequest
from ..schemas.certificate import Certificate, CertifyRequest
from ..schemas.cities import ModelCard
from ..schemas.effects import Effects, EffectsRequest
from ..schemas.explanation import Explanation, ExplanationRequest
from ..schemas.forecasts import (
    ForecastBody,
    ForecastRequest,
    Forecasts,
    HistoryRequest,
    RegionHistory,
)
from ..schemas.land_use import LandUse, LandUseRequest
from ..schemas.prediction import OutliersRequest, PredictBody, Predictions, PredictRequest
from ..schemas.rates import Rates, RatesRequest
from ..schemas.records import RecordsReport, RecordsRequest
from ..schemas.regions import (
    Embedding,
    EmbeddingPage,
    FeatureCollection,
    LocateRequest,
    PageRequest,
    RegionDetail,
    RegionPage,
    RegionRequest,
    RegionsRequest,
    ShapesRequest,
)
from ..schemas.report import PushReport, Report
from ..schemas.robustness import FgsmRequest, NoiseRequest, PgdRequest, PushRequest, ReportRequest
from ..schemas.similarity import SimilarRegions, SimilarRequest
from ..schemas.trends import Trends, TrendsRequest
from .question import (
    Across,
    CheckpointJob,
    FromPredictor,
    PredictorJob,
    Question,
    SlowlyFromCheckpoint,
)

REGIONS = Question(
    name="list_regions",
    topic="Regions",
    description="A page of regions, with their totals and recorded values.",
    request=RegionsRequest,
    answer=RegionPage,
    path="/regions",
    read=regions.region_page,
)
SHAPES = Question(
    name="get_shapes",
    topic="Regions",
    description="The regions' shapes, in longitude and latitude.",
    request=ShapesRequest,
    answer=FeatureCollection,
    path="/regions.geojson",
    media_type="application/geo+json",
    read=shapes.feature_collection,
    read_json=shapes.geojson,
)
EMBEDDINGS = Question(
    name="list_embeddings",
    topic="Regions",
    description="A page of embeddings, in the order of /regions.",
    request=PageRequest,
    answer=EmbeddingPage,
    path="/embeddings",
    read=regions.embedding_page,
)
LOCATE = Question(
    name="locate",
    topic="Regions",
    description="The region at a longitude and latitude.",
    request=LocateRequest,
    answer=RegionDetail,
    path="/locate",
    read=shapes.locate,
)
EMBEDDING = Question(
    name="get_embedding",
    topic="Regions",
    description="The vector that the model learnt for a region.",
    request=RegionRequest,
    answer=Embedding,
    path="/regions/{region_id}/embedding",
    read=regions.embedding,
    read_json=regions.embedding_json,
    quick_if=lambda city, request: True,
)
SIMILAR = Question(
    name="get_similar",
    topic="Regions",
    description="The `k` regions whose embeddings are nearest to this one's.\n\nWith "
    "`in_city`, the regions of another city that play the most similar part there.",
    request=SimilarRequest,
    answer=SimilarRegions,
    path="/regions/{region_id}/similar",
    read=similar,
    across=Across(lambda request: request.in_city, similar_across),
)


def _explain() -> FromPredictor[ExplanationRequest, Explanation]:
    from ..analysis.explanation import explain

    return explain


EXPLANATION = Question(
    name="get_explanation",
    topic="Regions",
    description="What raises and lowers a region's prediction, by table and category.",
    request=ExplanationRequest,
    answer=Explanation,
    path="/regions/{region_id}/explanation",
    job=PredictorJob("explanation", _explain),
)
HISTORY = Question(
    name="get_history",
    topic="Forecasts",
    description="A region's recorded counts, period by period, with the backtest's forecasts.",
    request=HistoryRequest,
    answer=RegionHistory,
    path="/regions/{region_id}/history",
    read=history,
)
# An id may hold a bare slash, so this comes after every path that it begins.
REGION = Question(
    name="get_region",
    topic="Regions",
    description="One region, with its counts in every category.",
    request=RegionRequest,
    answer=RegionDetail,
    path="/regions/{region_id}",
    read=regions.region_detail,
)


def _simulate() -> FromPredictor[PredictRequest, Predictions]:
    from ..analysis.scenario import simulate

    return simulate


PREDICT = Question(
    name="predict_target",
    topic="Predictions",
    description="Predictions with 90% intervals: `/predict/crime`, `/predict/checkin` or any other "
    "target.\n\nWith a `scenario`, the model runs on the edited counts. The result is an "
    "association, not a causal effect.",
    request=PredictRequest,
    answer=Predictions,
    path="/predict/{target}",
    body=PredictBody,
    read=predict,
    read_json=predict_json,
    quick_if=lambda city, request: len(request.region_ids or city) <= 250,
    job=PredictorJob("scenario", _simulate),
    job_if=lambda request: bool(request.scenario),
)
OUTLIERS = Question(
    name="list_outliers",
    topic="Predictions",
    description="The regions whose recorded value falls outside its interval, furthest first.",
    request=OutliersRequest,
    answer=Predictions,
    path="/outliers/{target}",
    read=lambda checkpoint, request: outliers(checkpoint, request.target),
)
EFFECTS = Question(
    name="list_effects",
    topic="Predictions",
    description="Each category's association with the target across the city, with an interval.",
    request=EffectsRequest,
    answer=Effects,
    path="/effects/{target}",
    read=effects,
)
FORECAST = Question(
    name="forecast_target",
    topic="Forecasts",
    description="Each region's expected count, median and 90% interval in the coming periods, with "
    "sums over the horizon and over the regions.",
    request=ForecastRequest,
    answer=Forecasts,
    path="/forecast/{target}",
    body=ForecastBody,
    read=forecast,
    read_json=forecast_json,
    quick_if=lambda city, request: len(request.region_ids or city) * request.periods <= 400,
)
TRENDS = Question(
    name="list_trends",
    topic="Trends and rates",
    description="Which regions really rose or fell in the latest periods, and the hot spots.",
    request=TrendsRequest,
    answer=Trends,
    path="/trends/{target}",
    read=trends,
)
RATES = Question(
    name="list_rates",
    topic="Trends and rates",
    description="Each region's raw and smoothed rate per 1,000 of an attribute, with intervals.",
    request=RatesRequest,
    answer=Rates,
    path="/rates/{target}",
    read=rates,
)
BRIEFING = Question(
    name="make_briefing",
    topic="Forecasts",
    description="A page to print or send: the map, the top regions, what is really rising, how "
    "well the model did lately, the data's dates and the cautions.",
    request=BriefingRequest,
    answer=Briefing,
    path="/briefing",
    body=BriefingRequest,
    read=briefing,
)


def _land_use() -> SlowlyFromCheckpoint[LandUseRequest, LandUse]:
    from ..analysis.land_use import land_use

    return land_use


LAND_USE = Question(
    name="cluster_land_use",
    topic="Predictions",
    description="Regions grouped by their embeddings, with what sets each cluster apart.",
    request=LandUseRequest,
    answer=LandUse,
    path="/clusters/land-use",
    job=CheckpointJob("clusters", _land_use),
)


def _report() -> FromPredictor[ReportRequest, Report]:
    from ..attacks.report import report

    return report


FGSM = Question(
    name="fgsm",
    topic="Robustness",
    description="How much harm one gradient step on the counts does.",
    request=FgsmRequest,
    answer=Report,
    path="/robustness/fgsm",
    body=FgsmRequest,
    job=PredictorJob("attack", _report),
)
PGD = Question(
    name="pgd",
    topic="Robustness",
    description="How much harm repeated gradient steps on the counts do.",
    request=PgdRequest,
    answer=Report,
    path="/robustness/pgd",
    body=PgdRequest,
    job=PredictorJob("attack", _report),
)
NOISE = Question(
    name="noise",
    topic="Robustness",
    description="How much harm noisy and lost records do, with no attacker.",
    request=NoiseRequest,
    answer=Report,
    path="/robustness/noise",
    body=NoiseRequest,
    job=PredictorJob("attack", _report),
)


def _push() -> FromPredictor[PushRequest, PushReport]:
    from ..attacks.push import push

    return push


PUSH = Question(
    name="push",
    topic="Robustness",
    description="How far one region's predictions can be pushed by tampering with its own counts "
    "alone.",
    request=PushRequest,
    answer=PushReport,
    path="/robustness/push",
    body=PushRequest,
    job=PredictorJob("push", _push),
)


def _records() -> FromPredictor[RecordsRequest, RecordsReport]:
    from ..records.report import records_report

    return records_report


RECORDS = Question(
    name="records",
    topic="Robustness",
    description="How far errors in the recorded targets can move the predictions, their total and "
    "the top regions, and which records matter most.",
    request=RecordsRequest,
    answer=RecordsReport,
    path="/robustness/records",
    body=RecordsRequest,
    job=PredictorJob("attack", _records),
)


def _certify() -> FromPredictor[CertifyRequest, Certificate]:
    from ..certify.report import certify

    return certify


CERTIFY = Question(
    name="certify",
    topic="Robustness",
    description="Proved limits on each region's prediction under tampered counts, beside what PGD "
    "reaches.",
    request=CertifyRequest,
    answer=Certificate,
    path="/robustness/certify",
    body=CertifyRequest,
    job=PredictorJob("attack", _certify),
)
MODEL_CARD = Question(
    name="get_model_card",
    topic="Model",
    description="The model's data, settings, accuracy beside its baselines, and limits.",
    request=Request,
    answer=ModelCard,
    path="/model",
    read=lambda checkpoint, request: model_card(checkpoint),
)

QUESTIONS: dict[str, Question[Any, Any]] = {
    entry.name: entry for entry in globals().values() if isinstance(entry, Question)
}
"""Every entry above, by name and in order. An attack's name is its request's `method`."""
