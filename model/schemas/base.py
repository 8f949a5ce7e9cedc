"""What every request and answer shares."""

from collections.abc import Callable, Iterator, Sequence
from numbers import Real
from typing import Annotated, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from ..data.city import City
from ..limits import MAX_NAME_CHARACTERS
from .arguments import Arguments
from .summary import Summarised

MAX_LISTED_REGIONS = 100_000

T = TypeVar("T")

Progress = Callable[[float], None]
"""Hears the fraction of the work that is done. It may raise to cancel the work."""


def no_progress(fraction: float) -> None:
    pass


def stage(progress: Progress, start: float, end: float) -> Progress:
    """The progress of one part of the work."""
    return lambda fraction: progress(start + (end - start) * fraction)


def reported(items: Sequence[T], progress: Progress) -> Iterator[T]:
    for done, item in enumerate(items):
        progress(done / len(items))
        yield item


def as_text(value: object) -> object:
    """NumPy's numbers count too, since ids often come from a data frame's column."""
    if isinstance(value, (str, bool)) or not isinstance(value, Real):
        return value
    return str(value).removesuffix(".0")


Name = Annotated[str, Field(max_length=MAX_NAME_CHARACTERS)]
NameOrNumber = Annotated[Name, BeforeValidator(as_text, json_schema_input_type=Name | float)]
RegionId = NameOrNumber
RegionIds = Annotated[list[RegionId], Field(max_length=MAX_LISTED_REGIONS)]


class Message(Summarised, BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True
    )


class Request(Message, Arguments):
    def check(self, city: City) -> None:
        """Raise EupasError unless `city` has all that the request names. It takes no real work."""
