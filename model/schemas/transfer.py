"""A base's card, and what a checkpoint says of the base that it started from."""

from pydantic import Field

from ..settings import BaseSettings
from .base import Message


class BaseCity(Message):
    name: str = Field(examples=["fresno"])
    regions: int = Field(examples=[199])
    inputs: list[str] = Field(examples=[["polygons", "trips", "places"]])
    targets: list[str] = Field(examples=[["population"]])
    synthetic: bool
    credit: str


class LeftOut(Message):
    """In the base's own cities, each predicted with none of its values."""

    mae: float = Field(examples=[690.0])
    plain_mae: float = Field(examples=[1650.0])
    """Of giving every region the other cities' median."""


class BaseTarget(Message):
    cities: int = Field(examples=[12])
    """That recorded it."""
    adds_up: bool | None
    left_out: LeftOut | None
    """Null if too few cities have it. It then helps only a city that has values of its own."""


class BaseCard(Message):
    cities: list[BaseCity]
    targets: dict[str, BaseTarget]
    settings: BaseSettings
    version: str = Field(examples=["0.2.0"])
    """The release that made it."""


class InputMatch(Message):
    input: str = Field(examples=["places"])
    """`trips`, `polygons`, `attributes` or a table."""
    matched: bool
    categories: list[str]
    """Those that the base uses."""
    unmatched: int
    """The number of its other categories."""


class TransferredTarget(BaseTarget):
    matched: float = Field(examples=[0.96])
    """The share of the base's guess at it that rests on inputs which this city has."""


class BaseUse(Message):
    digest: str = Field(examples=["5f0c1e9ab27d4c63"])
    """Cities that share it can be searched for similar regions together."""
    cities: list[BaseCity]
    matched: float = Field(examples=[0.96])
    """The share of the base's embedding that rests on inputs which this city has."""
    inputs: list[InputMatch]
    """This city's."""
    lacking: list[str]
    """The base's inputs that this city has not."""
    corrected: list[str]
    """The city's targets that the base knows. They start from it, and their values correct it."""
    transferred: dict[str, TransferredTarget]
    """The base's targets that are served with no value known here, so that none is checked."""
    withheld: dict[str, str]
    """The base's other targets, each with the reason."""
