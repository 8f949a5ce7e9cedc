"""The cities served, and each one's model card."""

from typing import Any

from pydantic import Field

from ..data.history import Period
from ..settings import Settings
from .base import Message
from .evaluation import Evaluation
from .transfer import BaseUse
from .trends import Span


class CitySummary(Message):
    city: str = Field(examples=["manhattan"])
    """The name to send as `?city=`."""
    checkpoint: str = Field(examples=["5f0c1e9ab27d4c63"])
    """The digest of the checkpoint's content."""
    model: str = Field(examples=["eupas"])
    synthetic: bool = Field(examples=[False])
    """The city is generated and describes no real place."""
    regions: int = Field(examples=[180])
    targets: list[str] = Field(examples=[["crime", "checkin"]])
    transferred: list[str] = Field(default_factory=list)
    """Those of `targets` that come from a base, with no value recorded here."""
    has_polygons: bool
    has_districts: bool
    base_digest: str | None = Field(examples=["c27e90d4a1b3f658"])
    """Of the base that it was trained from. Cities that share one can be searched together."""


class Cities(Message):
    cities: list[CitySummary]
    """The first one answers requests that name no city."""


class HistorySummary(Message):
    period: Period
    periods: int = Field(examples=[36])
    recorded: Span
    outside: float = Field(examples=[0])
    """Events that the target's recorded values hold besides: undated, or dated outside the span."""
    max_horizon: int = Field(examples=[12])
    """The most periods that a forecast reaches."""


class ModelCard(CitySummary):
    credit: str
    """Where the data came from."""
    dimensions: int = Field(examples=[144])
    """The length of an embedding."""
    tables: dict[str, list[str]] = Field(
        examples=[{"trips": ["departures", "arrivals"], "pois": ["bar", "cafe"]}]
    )
    """The categories of each input. The attributes are under `attributes`."""
    histories: dict[str, HistorySummary]
    """The targets that can be forecast. Their backtests are in `evaluation`."""
    settings: Settings
    evaluation: Evaluation
    """Of the targets with known values."""
    base: BaseUse | None = None
    """What it took from the base that it started from, if any."""
    build_report: dict[str, Any] | None
    """What became of each input row, for a city made by `eupas build`."""
    limits: list[str]
    """What the answers do not mean."""
    version: str = Field(examples=["0.1.0+3fa85f64"])
    """The release that answers. The service adds a hash of its source."""
