"""What the attacks found."""

from typing import Literal

from pydantic import Field

from model.questions.base import Message
from model.questions.robustness import PushRequest, ReportRequest
from model.scores import Scores

Metric = Literal["mae", "nmi", "nmi_to_clean"]
Source = Literal["gradient", "random", "search", "poisson", "lost"]


class LandUseScores(Message):
    nmi: float | None
    """Against the reference districts. Null without them."""
    ari: float | None
    nmi_to_clean: float
    """Against the clusters of the clean data."""
    ari_to_clean: float


Metrics = Scores | LandUseScores


class CurvePoint(Message):
    epsilon: float
    metrics: Metrics


class Trial(CurvePoint):
    """The worst that one way of changing the counts did."""

    source: Source
    """`gradient` is the attack, and its controls are `random` changes of the same size and a
    gradient-free `search`. `poisson` and `lost` are the two kinds of noise."""


class MovedRegion(Message):
    region_id: str
    clean: float
    """The prediction, or the cluster."""
    attacked: float
    shift: float


class TableDamage(Message):
    table: str
    metrics: Metrics
    """With the changes to this table alone."""
    share: float
    """Its part of the harm that the tables do one at a time, from 0 to 1."""


class TaskReport(Message):
    target: str | None
    """Null for land use."""
    metric: Metric
    """The figure by which one result counts as worse than another."""
    clean: Metrics
    attacked: Metrics
    """The worst of the trials at the request's epsilon."""
    source: Source
    """The trial that `attacked` comes from."""
    gradients_misleading: bool
    """A control did more harm than the gradient attack, so `attacked` is the control's figure."""
    summary: str
    curve: list[CurvePoint]
    trials: list[Trial]
    """The attack and its controls, or each kind of noise at each share."""
    most_moved: list[MovedRegion]
    tables: list[TableDamage]
    """Most damaging first."""
    shifts: dict[str, float]
    """For every region, attacked minus clean prediction. For land use, the distance that its
    unit-length embedding moved, from 0 to 2."""


class Audit(Message):
    threat_model: str
    city: str
    synthetic: bool
    """The city is generated, so the figures describe no real place."""
    model: str
    checkpoint: str
    """The checkpoint's digest."""


class Report(Audit):
    tasks: dict[str, TaskReport]
    parameters: ReportRequest = Field(discriminator="method")
    """The request with its defaults, method and seed. Sending it again repeats the report."""


class PushRange(Message):
    prediction: float
    lowest: float
    highest: float


class PushReport(Audit):
    region_id: str
    targets: dict[str, PushRange]
    parameters: PushRequest
