"""Predictions, and what they would be under a scenario."""

from collections.abc import Sequence
from typing import Annotated, Self

from pydantic import ConfigDict, Field, model_validator

from ..data.city import City
from ..errors import EupasError, not_found, suggest
from .arguments import Arguments
from .base import Message, Name, NameOrNumber, RegionId, RegionIds, Request

ASSOCIATION = (
    "This is an association, not a causal effect: it shows what regions with such counts tend to "
    "record, not what would happen if this region were changed."
)


class Edit(Message, Arguments):
    """A change to one region's counts. `scale` applies before `add`, and counts stop at zero."""

    region_id: RegionId
    table: Name
    """A category table, `trips` or `attributes`."""
    category: NameOrNumber | None = None
    """A category, an attribute, or for trips `departures` or `arrivals`. Absent means all."""
    add: float | None = Field(None, ge=-1e9, le=1e9)
    """How many to add, or if negative to remove, shared in proportion to the present counts."""
    scale: float | None = Field(None, ge=0, le=1_000)
    """A factor for the counts: 1.2 adds a fifth."""

    @model_validator(mode="after")
    def _does_something(self) -> Self:
        if self.add is None and self.scale is None:
            raise ValueError("An entry of a scenario needs `add` or `scale`.")
        return self

    def check(self, city: City) -> None:
        row, table = city.row(self.region_id), city.profile(self.table)
        if self.category is not None and self.category not in table.categories:
            raise not_found(f"{self.table} category", self.category, table.categories)
        if table.missing is None:
            return
        if self.category is None:
            raise EupasError(
                f"Name the attribute to change, as `category`. {suggest('', table.categories)}"
            )
        if table.missing[row, table.categories.index(self.category)]:
            raise EupasError(f"Region {self.region_id!r} has no {self.category!r} to change.")


class PredictBody(Message):
    """Which regions to predict, and under what scenario. `{}` asks for all, as they are."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {},
                {
                    "region_ids": ["12"],
                    "scenario": [
                        {"region_id": "12", "table": "pois", "category": "bar", "add": 10},
                        {"region_id": "12", "table": "trips", "scale": 1.2},
                    ],
                },
            ]
        }
    )

    region_ids: RegionIds | None = None
    """The regions to answer for, in this order. Absent means all."""
    scenario: Annotated[list[Edit], Field(max_length=1_000)] | None = None
    """Changes to the counts, applied in order."""


class PredictRequest(PredictBody, Request):
    target: Name

    def check(self, city: City) -> None:
        city.target_column(self.target)
        self.rows(city)
        for edit in self.scenario or ():
            edit.check(city)

    def rows(self, city: City) -> Sequence[int]:
        if self.region_ids is None:
            return range(len(city))
        return [city.row(region_id) for region_id in self.region_ids]


class OutliersRequest(Request):
    target: Name


class Prediction(Message):
    region_id: str = Field(examples=["12"])
    prediction: float = Field(examples=[231.5])
    """The expected value, under the scenario if there is one. These add up."""
    median: float = Field(examples=[224.9])
    """The value is as likely above it as below. It has the least absolute error."""
    lower: float = Field(examples=[140.2])
    """The lower end of the 90% interval."""
    upper: float = Field(examples=[352.8])
    """The upper end of the 90% interval."""
    observed: float | None = Field(examples=[212])
    """The recorded value, which this prediction never saw. Null where it is unknown."""
    baseline: float = Field(examples=[204.0])
    """The expected value on the city's own counts."""
    change: float = Field(examples=[27.5])
    """`prediction - baseline`."""
    extrapolated: bool = Field(examples=[False])
    """The region's inputs lie far outside those of the regions that the model learnt from."""


class Total(Message):
    """Over the regions asked for, each counted once."""

    prediction: float = Field(examples=[35412.6])
    """The sum of the expected values."""
    lower: float = Field(examples=[34180.1])
    """The lower end of a 90% interval that allows for errors which regions share."""
    upper: float = Field(examples=[36660.4])
    observed: float | None = Field(examples=[35335])
    """Null unless every region has a recorded value."""


class Flag(Message):
    """An input that deserves doubt: one far outside the city's range, or one cut off at zero."""

    region_id: str = Field(examples=["12"])
    table: str = Field(examples=["pois"])
    category: str | None = Field(examples=["bar"])
    message: str


class Predictions(Message):
    target: str = Field(examples=["crime"])
    transferred: bool = False
    """The target comes from a base. No value of it is recorded here, so none checks these."""
    predictions: list[Prediction]
    total: Total | None = None
    """Null unless the target adds up across regions."""
    neighbours: list[Prediction] = Field(default_factory=list)
    """The regions that the scenario did not edit and that moved most, largest change first."""
    flags: list[Flag] = Field(default_factory=list)
    note: str | None = None
    """How to read a scenario."""
