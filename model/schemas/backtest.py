"""How the forecaster did on the last periods of a history, beside two plain methods."""

from datetime import date

from pydantic import Field

from ..data.history import Period
from .base import Message


class TopArea(Message):
    """The regions with the most events forecast for their size, up to a share of the area."""

    area_share: float = Field(examples=[0.05])
    hit_rate: float = Field(examples=[0.21])
    """The share of the events that happened there."""
    pai: float = Field(examples=[4.2])
    """The predictive accuracy index: `hit_rate / area_share`."""
    pei: float = Field(examples=[0.8])
    """The predictive efficiency index: `hit_rate` over the best that hindsight allows."""


class ForecastScores(Message):
    deviance: float = Field(examples=[1.44])
    """The mean Poisson deviance of the expected counts. Lower is better."""
    mae: float = Field(examples=[1.6])
    """Of the median."""
    coverage: float | None = Field(examples=[0.94])
    """The share of counts inside their 90% interval. Null for a method with none."""
    total_ratio: float | None = Field(examples=[0.98])
    """Forecast over recorded events. Null, as `top` is empty, if none were recorded."""
    top: list[TopArea]

    def gain_on(self, other: "ForecastScores") -> float:
        """The share of the other's deviance that this saves."""
        return 1 - self.deviance / max(other.deviance, 1e-12)


class Backtest(Message):
    """At each origin, everything was fitted afresh on the periods before it."""

    period: Period
    origins: list[date]
    horizon: int = Field(examples=[3])
    model: ForecastScores
    last_year_mean: ForecastScores
    """Each region's mean over the year before the origin, or as much of it as there is."""
    same_period_last_year: ForecastScores | None
    """Null unless there is a year before the first origin."""
    beats_plain_methods: bool
    """By deviance."""
    summary: str
