"""A target per head, or per any other attribute."""

from pydantic import Field

from ..data.city import City
from ..errors import EupasError, not_found
from .base import Message, Name, Request
from .trends import Span


class RatesRequest(Request):
    target: Name
    per: Name = Field(examples=["population"])
    """The attribute to divide by."""
    window: int | None = Field(None, ge=1)
    """Count only so many of the history's latest periods. By default, all of them."""

    def check(self, city: City) -> None:
        city.check_recorded(self.target, "rate")
        if not city.kind(self.target).adds_up:
            raise EupasError(
                f"Target {self.target!r} is not known to add up across regions, so it has no "
                "rate. If it does, add `adds_up = true` to its section, then build and train again."
            )
        if not city.attributes:
            raise EupasError(
                f"This city has no attributes to divide by. List {self.per!r} under `totals` in "
                "an [attributes.NAME] section, then build and train again."
            )
        if self.per not in city.attributes:
            raise not_found("attribute", self.per, city.attributes)
        if self.window and self.window > (periods := len(city.history(self.target))):
            raise EupasError(
                f"The history of {self.target!r} has {periods} periods. Ask for a `window` of at "
                f"most {periods}, or leave it out."
            )


class Rate(Message):
    region_id: str = Field(examples=["17"])
    count: float | None = Field(examples=[42])
    """Over the whole span. Null where the target is unknown."""
    denominator: float | None = Field(examples=[3100])
    raw: float | None = Field(examples=[13.5])
    """Null, as is every rate, without a count or a denominator above zero."""
    raw_lower: float | None = Field(examples=[10.3])
    """The exact 90% Poisson interval."""
    raw_upper: float | None = Field(examples=[17.5])
    smoothed: float | None = Field(examples=[13.1])
    """Drawn towards the city's rate as far as the region's own data is weak. Rank by this."""
    lower: float | None = Field(examples=[10.1])
    """The 90% interval of the smoothed rate."""
    upper: float | None = Field(examples=[16.4])
    small_denominator: bool
    """It is below `least_denominator`, so the smoothed rate says little about this region."""


class Rates(Message):
    target: str = Field(examples=["crime"])
    per: str = Field(examples=["population"])
    unit: str = Field(examples=["crime per 1,000 population per year"])
    span: Span | None
    """The days counted. Null for a target with no history, whose rates cover all its records."""
    city_rate: float = Field(examples=[9.8])
    """Of the regions where both figures are known."""
    least_denominator: float = Field(examples=[120])
    """Below it, events have little to do with the denominator. Zero if the data shows no such
    regions."""
    regions: list[Rate]
    """In the order of `/regions`."""
