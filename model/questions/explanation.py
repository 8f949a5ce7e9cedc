"""What raises and lowers one region's prediction."""

from model.city import City
from model.questions.base import Message, Name, RegionId, Request


class ExplanationRequest(Request):
    region_id: RegionId
    target: Name

    def check(self, city: City) -> None:
        city.row(self.region_id)
        city.target_column(self.target)


class TableContribution(Message):
    table: str
    contribution: float
    """In the target's units. Positive raises the prediction."""


class Contribution(TableContribution):
    category: str
    count: float
    """What the region has."""
    baseline_count: float
    """What the baseline has."""


class Explanation(Message):
    region_id: str
    target: str
    prediction: float
    baseline: float
    baseline_description: str
    contributions: list[Contribution]
    """One per category, largest in size first. They add up to `prediction - baseline`."""
    tables: list[TableContribution]
    """The same, summed by table."""
    note: str
