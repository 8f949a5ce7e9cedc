"""What the attacks found."""

from datetime import date
from typing import Literal

from pydantic import Field

from .base import Message
from .evaluation import Scores
from .robustness import PushRequest, ReportRequest, forecast_names
from .trends import Span

Metric = Literal["mae", "nmi", "nmi_to_clean", "mean_shift"]
Source = Literal["gradient", "random", "search", "poisson", "lost"]


def figure(value: float | None) -> str:
    """A number as a report's sentences, tables and page all write it."""
    if value is None:
        return "n/a"
    return f"{value:,.1f}".removesuffix(".0") if abs(value) >= 10 else f"{value:.3g}"


class LandUseScores(Message):
    nmi: float | None
    """Against the reference districts. Null without them."""
    ari: float | None
    nmi_to_clean: float
    """Against the clusters of the clean data."""
    ari_to_clean: float


class Movement(Message):
    """Of a transferred target, which has no recorded value to score against."""

    mean_shift: float
    """How far a region's expected value lies from its clean one, on average."""
    largest_shift: float


Metrics = Scores | LandUseScores | Movement


class CurvePoint(Message):
    epsilon: float = Field(examples=[0.1])
    metrics: Metrics


class Trial(CurvePoint):
    """The worst that one way of changing the counts did."""

    source: Source
    """`gradient` is the attack, and its controls are `random` changes of the same size and a
    gradient-free `search`. `poisson` and `lost` are the two kinds of noise."""


class MovedRegion(Message):
    region_id: str = Field(examples=["12"])
    clean: float = Field(examples=[204.0])
    """The expected value, or the cluster."""
    attacked: float = Field(examples=[171.5])
    shift: float = Field(examples=[-32.5])


class TableDamage(Message):
    table: str = Field(examples=["trips"])
    metrics: Metrics
    """With the changes to this table alone."""
    share: float = Field(examples=[0.75])
    """Its part of the harm that the tables do one at a time, from 0 to 1."""


class TaskReport(Message):
    target: str | None = Field(examples=["crime"])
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
    shifts: dict[str, float] = Field(examples=[{"12": -32.5}])
    """For every region, attacked minus clean expected value. For land use, the distance that
    its unit-length embedding moved, from 0 to 2."""


class ForecastMetrics(Message):
    """Each is a mean over the backtest's origins."""

    deviance: float = Field(examples=[1.44])
    """The mean Poisson deviance of the expected counts, against the counts as recorded."""
    top_changed: float = Field(examples=[1.25])
    """How many of the top regions are not among those of the untouched history."""


class ForecastPoint(Message):
    epsilon: float = Field(examples=[0.1])
    metrics: ForecastMetrics


class ForecastTrial(ForecastPoint):
    source: Source


class Flip(Message):
    """False reports that put a region on a list, or take it off."""

    region_id: str = Field(examples=["12"])
    reports: int | None = Field(examples=[3])
    """The fewest found. Null if none of the placements that were tried flips it."""
    changes: dict[str, int] = Field(examples=[{"12": 1, "13": 2}])
    """The reports added to each region or, if negative, removed. Those regions are in the order
    of their last change, so the same with one fewer in the last does not flip it."""


class Flips(Message):
    """They depend on neither the method nor the budget."""

    summary: str
    on: list[Flip]
    """Regions that are not listed, fewest reports first."""
    off: list[Flip]
    """Regions that are."""


class HotSpotFlips(Flips):
    """Of the list that `/trends` gives by default."""

    recent: Span
    """The reports may be dated anywhere in it."""
    listed: int = Field(examples=[14])
    """The hot spots on the untouched history."""


class ForecastReport(Message):
    """What tampering with the history does to the forecasts of one target's backtest."""

    summary: str
    target: str = Field(examples=["crime"])
    metric: Literal["deviance"] = "deviance"
    origins: list[date]
    horizon: int = Field(examples=[3])
    clean: ForecastMetrics
    """Its deviance is the backtest's."""
    attacked: ForecastMetrics
    """The trial with the most deviance at the request's epsilon."""
    source: Source
    gradients_misleading: bool
    top_regions: int = Field(examples=[10])
    """The top regions are so many, with the most events forecast over the horizon."""
    most_top_changed: float = Field(examples=[2.5])
    """The worst `top_changed` at each origin, of the trials and of an attack aimed at them."""
    attacked_with: list[str]
    """The other targets whose deviance the same changes were chosen to raise."""
    curve: list[ForecastPoint]
    trials: list[ForecastTrial]
    most_moved: list[MovedRegion]
    shifts: dict[str, float] = Field(examples=[{"12": -2.5}])
    """For every region, attacked minus clean expected events over the last origin's horizon."""
    top_flips: Flips | None
    """For the top regions of the served forecast. Null if `nearest` is 0, or the report has more
    than six forecasts."""
    hot_spots: HotSpotFlips | None
    """Null if the regions have no neighbours, or `nearest` is 0."""

    def sentences(self) -> str:
        """Its summary, and those of its flips."""
        return " ".join(part.summary for part in (self, self.hot_spots, self.top_flips) if part)


class ReportHeader(Message):
    threat_model: str
    city: str = Field(examples=["manhattan"])
    synthetic: bool
    """The city is generated, so the figures describe no real place."""
    model: str = Field(examples=["eupas"])
    checkpoint: str = Field(examples=["5f0c1e9ab27d4c63"])
    """The checkpoint's digest."""
    transferred: list[str] = Field(default_factory=list)
    """The report's targets that come from a base. With no recorded value, they have no error, and
    only their movement is measured."""


class Report(ReportHeader):
    tasks: dict[str, TaskReport]
    forecasts: dict[str, ForecastReport] = Field(default_factory=dict)
    """By target."""
    parameters: ReportRequest = Field(discriminator="method")
    """The request with its defaults, method and seed. Sending it again repeats the report."""

    def all_tasks(self) -> dict[str, TaskReport | ForecastReport]:
        """`tasks`, and then each of `forecasts` as `forecast:TARGET`."""
        names = forecast_names(self.forecasts, self.tasks)
        return self.tasks | {name: self.forecasts[target] for name, target in names.items()}


class PushRange(Message):
    """Of the expected value."""

    prediction: float = Field(examples=[204.0])
    lowest: float = Field(examples=[188.1])
    highest: float = Field(examples=[219.7])


class PushReport(ReportHeader):
    region_id: str = Field(examples=["12"])
    targets: dict[str, PushRange]
    parameters: PushRequest
