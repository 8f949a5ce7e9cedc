"""A page for someone who must act on the figures."""

from typing import Annotated

from pydantic import ConfigDict, Field

from ..data.city import City
from ..errors import EupasError
from .base import Message, Name, Request
from .forecasts import ForecastRequest

MAX_BRIEFED_REGIONS = 1_000_000
"""Over all of a briefing's maps."""


class BriefingRequest(Request):
    """`{}` asks for every target, in the next period."""

    model_config = ConfigDict(
        json_schema_extra={"examples": [{}, {"targets": ["crime"], "horizon": 3}]}
    )

    targets: Annotated[list[Name], Field(min_length=1, max_length=1_000)] | None = None
    """Absent means all."""
    horizon: int = Field(1, ge=1)
    """How many periods to forecast, for the targets that have a history."""
    last_only: bool = False
    """Brief on the horizon's last period alone."""

    def names(self, city: City) -> list[str]:
        return list(dict.fromkeys(self.targets or city.targets))

    def check(self, city: City) -> None:
        if not (names := self.names(city)):
            raise EupasError("This city has no target to brief on. Add one to city.toml.")
        for name in names:
            city.target_column(name)
            if name in city.histories:
                ForecastRequest(target=name, horizon=self.horizon).check(city)
        if len(names) > (most := MAX_BRIEFED_REGIONS // len(city)):
            raise EupasError(
                f"A briefing on {len(city):,} regions holds at most {most:,} targets. Name fewer."
            )


class Briefing(Message):
    title: str = Field(examples=["Burglary in St Louis, October 2015"])
    html: str = Field(examples=["<!doctype html>…"])
    """The whole page. It has no script and loads nothing."""
