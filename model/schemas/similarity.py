"""Which regions are like a given one."""

from pydantic import Field

from ..data.city import City
from .base import Message, RegionId, Request

MAX_SIMILAR = 1_000


class SimilarRequest(Request):
    region_id: RegionId
    k: int = Field(10, ge=1, le=MAX_SIMILAR)
    """How many regions to list, if the city has as many."""

    def check(self, city: City) -> None:
        city.row(self.region_id)


class SimilarRegion(Message):
    region_id: str = Field(examples=["18"])
    score: float = Field(examples=[0.93])
    """The cosine of the two embeddings: 1 is alike, -1 is opposite."""


class SimilarRegions(Message):
    region_id: str = Field(examples=["17"])
    similar: list[SimilarRegion]
    """Most similar first, without the region itself."""
