"""Which regions are like a given one."""

from operator import not_

from pydantic import Field

from ..data.city import City, IdType
from .base import Message, Name, RegionId, Request

MAX_SIMILAR = 1_000


class SimilarRequest(Request):
    region_id: RegionId
    k: int = Field(10, ge=1, le=MAX_SIMILAR)
    """How many regions to list, if the city has as many."""
    in_city: Name | None = None
    """The city to search: one of /cities with the same `base_digest`. Absent: the region's own."""

    def check(self, city: City) -> None:
        city.row(self.region_id)


class SimilarRegion(Message):
    region_id: str = Field(examples=["18"])
    score: float = Field(examples=[0.93])
    """The cosine of the two embeddings: 1 is alike, -1 is opposite."""
    name: str | None = Field(None, exclude_if=not_, examples=["Downtown 18"])
    """Only with `in_city`, and if the region has one."""


class SearchedCity(Message):
    city: str = Field(examples=["fresno"])
    checkpoint: str = Field(examples=["9a41d07be3c8f215"])
    id_type: IdType
    """What its ids were in the frame that it was built from. In JSON they are still text."""


class SimilarRegions(Message):
    region_id: str = Field(examples=["17"])
    similar: list[SimilarRegion]
    """Most similar first, without the region itself."""
    in_city: SearchedCity | None = Field(None, exclude_if=not_)
    """The city that `similar` lists regions of. Only if the request names one."""
