"""What goes with more or less of a target, across the city."""

from typing import Literal

from pydantic import Field

from ..data.city import City
from .base import Message, Name, Request


class EffectsRequest(Request):
    target: Name

    def check(self, city: City) -> None:
        city.check_recorded(self.target, "effects to measure")
        city.check_inputs("associate a target with")


class Effect(Message):
    table: str = Field(examples=["pois"])
    category: str = Field(examples=["bar"])
    effect: float = Field(examples=[3.9])
    """The difference in the target that goes with one more, between regions otherwise alike."""
    lower: float = Field(examples=[2.1])
    """All the intervals of an answer hold together, nine times in ten."""
    upper: float = Field(examples=[5.7])
    direction: Literal["up", "down", "none"]
    """`none` if the interval holds zero: the data cannot tell this category from noise."""
    spread: float = Field(examples=[6.4])
    """The standard deviation of the category across regions. Times `effect`, it ranks them."""


class Effects(Message):
    target: str = Field(examples=["crime"])
    effects: list[Effect]
    """The clear ones first, and then the largest."""
    left_out: int = Field(examples=[2])
    """Categories that too few regions have, or that merely repeat others."""
    note: str
