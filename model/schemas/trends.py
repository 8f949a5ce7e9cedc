"""Where a target really rose or fell, and where it is concentrated."""

from datetime import date
from typing import Literal

from pydantic import Field

from ..data.city import City
from ..data.history import History, Period
from .base import Message, Name, Request

Direction = Literal["up", "down", "none"]


class TrendsRequest(Request):
    target: Name
    window: int | None = Field(None, ge=1, examples=[12])
    """The latest periods to judge. By default a year's worth, or what a short history allows."""

    def check(self, city: City) -> None:
        city.history(self.target)


class Span(Message):
    start: date = Field(examples=["2024-01-01"])
    end: date = Field(examples=["2024-12-31"])
    """Its last day."""

    @classmethod
    def of(cls, history: History, length: int, lag: int = 0) -> "Span":
        """So many periods, which end `lag` periods before the history does."""
        starts = history.starts(1)
        return cls(start=starts[-1 - lag - length].item(), end=(starts[-1 - lag] - 1).item())


class Change(Message):
    recent: float | None = Field(examples=[150])
    """The events in the recent span. Null, as is every figure, where the target is unknown."""
    before: float | None = Field(examples=[100])
    """The events in the earlier span."""
    change: float | None = Field(examples=[0.5])
    """In events per day: 0.5 is a rise of 50%. Null if there were none before."""
    lower: float | None = Field(examples=[0.15])
    """The 90% interval of the underlying change."""
    upper: float | None = Field(examples=[0.96])
    """Null if there were too few events before to bound it."""
    p_value: float | None = Field(examples=[0.0004])
    """Two-sided, against no change, with no allowance for the number of regions."""
    trend: Direction
    """Whether it really rose or fell. `none` means that the data cannot tell."""


class RegionTrend(Change):
    region_id: str = Field(examples=["17"])
    relative_change: float | None = Field(examples=[0.43])
    """The change in its share of the city's events."""
    relative_lower: float | None = Field(examples=[0.1])
    relative_upper: float | None = Field(examples=[0.86])
    relative_trend: Direction
    """Whether that share really rose or fell."""
    hot_spot: bool
    """It and its neighbours had more recent events than a chance grouping of regions would."""
    hot_spot_z: float | None = Field(examples=[3.2])
    """Getis-Ord Gi*. Null where it is undefined."""


class Trends(Message):
    target: str = Field(examples=["crime"])
    period: Period
    window: int = Field(examples=[12])
    recent: Span
    before: Span
    same_season: bool
    """False for a history of a year or less, whose changes may be the season's. A region's `trend`
    then also needs its share to have moved the same way, and the city's is `none`."""
    city: Change
    """Of the regions where the target is known."""
    regions: list[RegionTrend]
    """In the order of `/regions`."""
    note: str
