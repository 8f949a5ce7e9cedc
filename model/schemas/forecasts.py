"""Counts for the coming periods, and a region's recorded series."""

from collections.abc import Sequence
from datetime import date
from math import isnan

import numpy as np
from pydantic import ConfigDict, Field

from ..data.city import City
from ..data.history import Period
from ..errors import EupasError
from ..forecast.calendar import CALENDARS
from .base import Message, Name, RegionId, RegionIds, Request

MAX_FORECAST_ROWS = 1_200_000


class ForecastBody(Message):
    """Which regions to forecast, and how far. `{}` asks for all, in the next period."""

    model_config = ConfigDict(
        json_schema_extra={"examples": [{}, {"region_ids": ["12"], "horizon": 3}]}
    )

    region_ids: RegionIds | None = None
    """The regions to answer for, in this order. Absent means all that the target covers."""
    horizon: int | None = Field(None, ge=1)
    """How many periods, from the one after the history's last. Absent means one."""
    last_only: bool = False
    """Answer for the horizon's last period alone, in `sums` and `total` too."""
    sums_only: bool = False
    """Leave `forecasts` empty, which makes a large city's answer much smaller."""


class ForecastRequest(ForecastBody, Request):
    target: Name

    @property
    def periods(self) -> int:
        return self.horizon or 1

    def check(self, city: City) -> None:
        self.rows(city)

    def rows(self, city: City) -> Sequence[int]:
        period = city.history(self.target).period
        if self.periods > (most := CALENDARS[period].horizon):
            raise EupasError(
                f"A forecast reaches at most {most} {period}s ahead. Ask for a shorter horizon, "
                "or build the city with a longer `period`."
            )
        if self.region_ids is None:
            rows: list[int] = np.flatnonzero(~np.isnan(city.targets[self.target])).tolist()
            return rows
        return [_covered_row(city, self.target, region_id) for region_id in self.region_ids]


def _covered_row(city: City, target: str, region_id: str) -> int:
    row = city.row(region_id)
    if isnan(city.targets[target][row]):
        raise EupasError(
            f"The records of {target!r} do not cover region {region_id!r}, so it has no history "
            "and no forecast. Ask for a prediction, which estimates its total from other regions."
        )
    return row


class Interval(Message):
    prediction: float = Field(examples=[19.4])
    """The expected count. These add up."""
    lower: float = Field(examples=[11])
    """The lower end of the 90% interval. Both ends belong to it."""
    upper: float = Field(examples=[29])


class PeriodForecast(Interval):
    region_id: str = Field(examples=["12"])
    period: date = Field(examples=["2025-01-01"])
    """Its first day."""
    median: float = Field(examples=[19])


class RegionSum(Interval):
    region_id: str = Field(examples=["12"])


class Forecasts(Message):
    target: str = Field(examples=["crime"])
    forecasts: list[PeriodForecast]
    """Region by region, each in the order of time."""
    sums: list[RegionSum]
    """Each region over the whole horizon."""
    total: Interval
    """Over the horizon and the regions, each counted once. It allows for errors that they share."""


class HistoryRequest(Request):
    region_id: RegionId
    target: Name

    def check(self, city: City) -> None:
        self.row(city)

    def row(self, city: City) -> int:
        city.history(self.target)
        return _covered_row(city, self.target, self.region_id)


class RecordedPeriod(Message):
    period: date = Field(examples=["2024-12-01"])
    """Its first day."""
    observed: float = Field(examples=[17])
    origin: date | None = Field(None, examples=["2024-10-01"])
    """The backtest's forecast saw only what came before this day. Null, as are the fields below,
    for a period before the backtest."""
    prediction: float | None = Field(None, examples=[19.4])
    median: float | None = Field(None, examples=[19])
    lower: float | None = Field(None, examples=[11])
    upper: float | None = Field(None, examples=[29])
    last_year_mean: float | None = Field(None, examples=[21.3])
    same_period_last_year: float | None = Field(None, examples=[16])


class RegionHistory(Message):
    region_id: str = Field(examples=["12"])
    target: str = Field(examples=["crime"])
    period: Period
    history: list[RecordedPeriod]
