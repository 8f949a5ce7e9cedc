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


class TableContribution(Message):
    table: str = Field(examples=["pois"])
    contribution: float = Field(examples=[18.4])
    """In the target's units. Positive raises the prediction."""


class Contribution(TableContribution):
    category: str = Field(examples=["bar"])
    count: float = Field(examples=[14])
    """What the region has."""
    baseline_count: float = Field(examples=[5.2])
    """What the baseline has."""


class Explanation(Message):
    region_id: str = Field(examples=["12"])
    target: str = Field(examples=["crime"])
    prediction: float = Field(examples=[204.0])
    baseline: float = Field(examples=[185.6])
    baseline_description: str
    contributions: list[Contribution]
    """One per category, largest in size first. They add up to `prediction - baseline`."""
    tables: list[TableContribution]
    """The same, summed by table."""
    note: str
