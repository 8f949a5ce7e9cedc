"""What raises and lowers one region's prediction."""

from pydantic import Field

from ..data.city import City
from .base import Message, Name, RegionId, Request


class ExplanationRequest(Request):
    region_id: RegionId
    target: Name = Field(examples=["crime"])

    def check(self, city: City) -> None:
        city.row(self.region_id)
        city.target_column(self.target)
        city.check_inputs("explain a prediction by")


class TableContribution(Message):
    table: str = Field(examples=["pois"])
    contribution: float = Field(examples=[18.4])
    """In the target's units. Positive raises the expected value."""


class Contribution(TableContribution):
    category: str = Field(examples=["bar"])
    count: float = Field(examples=[14])
    """What the region has."""
    baseline_count: float = Field(examples=[5.2])
    """What the baseline has."""
    supported: bool
    """The city-wide association in `/effects` is clear, and points the same way."""


class Explanation(Message):
    region_id: str = Field(examples=["12"])
    target: str = Field(examples=["crime"])
    transferred: bool = False
    """The target comes from a base, so this shows what other cities taught. No record here
    supports it."""
    prediction: float = Field(examples=[204.0])
    """The expected value."""
    baseline: float = Field(examples=[185.6])
    """The reference that the contributions start from."""
    baseline_description: str
    city_average: float = Field(examples=[196.3])
    """The mean expected value of all regions. The baseline differs from it mostly by location."""
    observed: float | None = Field(examples=[212])
    unexplained: float | None = Field(examples=[8.0])
    """`observed - prediction`: what none of the inputs accounts for. Null where it is unknown."""
    contributions: list[Contribution]
    """One per category, largest in size first. They add up to `prediction - baseline`."""
    tables: list[TableContribution]
    """The same, summed by table."""
    note: str
