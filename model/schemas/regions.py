"""Regions, their counts, shapes and embeddings."""

from typing import Any, Literal

from pydantic import Field

from .base import Message, Name, RegionId, Request

MAX_PAGE_SIZE = 5_000


class RegionRequest(Request):
    region_id: RegionId


class LocateRequest(Request):
    lon: float = Field(ge=-180, le=180, examples=[-73.985])
    lat: float = Field(ge=-90, le=90, examples=[40.758])


class _ListRequest(Request):
    offset: int = Field(0, ge=0)
    """How many to skip."""


class PageRequest(_ListRequest):
    limit: int = Field(1_000, ge=1, le=MAX_PAGE_SIZE)
    """The size of a page."""


class RegionsRequest(PageRequest):
    q: Name | None = None
    """Part of an id or name, in any case."""


class ShapesRequest(_ListRequest):
    limit: int | None = Field(None, ge=1)
    """Absent: every region."""
    exact: bool = False
    """Do not simplify or round the shapes."""


class Label(Message):
    region_id: str = Field(examples=["17"])
    name: str | None = Field(examples=["Downtown 17"])


class Region(Label):
    district: str | None = Field(examples=["Downtown"])
    """The reference district, where the city has one."""
    area_km2: float | None = Field(examples=[0.31])
    departures: float | None = Field(examples=[5120])
    """Null in a city without trips."""
    arrivals: float | None = Field(examples=[4987])
    totals: dict[str, float] = Field(examples=[{"pois": 124}])
    """The sum of each category table."""
    attributes: dict[str, float | None] = Field(examples=[{"population": 3039}])
    """Null where one is missing."""
    observed: dict[str, float | None] = Field(examples=[{"crime": 212}])
    """Each target's recorded value. Null where it is unknown."""


class RegionDetail(Region):
    counts: dict[str, dict[str, float]] = Field(
        examples=[{"trips": {"departures": 5120, "arrivals": 4987}, "pois": {"bar": 6}}]
    )
    """By table and category, under the names that a scenario uses."""
    borders: list[str] = Field(examples=[["12", "18"]])
    """The regions that touch this one."""
    transferred: list[str] = Field(default_factory=list)
    """The targets that come from a base, and so are null in every region's `observed`."""


class Embedding(Message):
    region_id: str = Field(examples=["17"])
    embedding: list[float] = Field(examples=[[0.12, -0.4, 0.07]])


class Page(Message):
    total: int = Field(examples=[180])
    """The length of the whole list."""
    next_offset: int | None = Field(examples=[None])
    """The `offset` of the next page. Null on the last."""


class RegionPage(Page):
    regions: list[Region]


class EmbeddingPage(Page):
    embeddings: list[Embedding]


class Feature(Message):
    type: Literal["Feature"] = "Feature"
    id: str = Field(examples=["17"])
    properties: Label
    geometry: dict[str, Any] | None
    """A polygon or multipolygon in longitude and latitude. Null in a city without polygons."""


class FeatureCollection(Page):
    type: Literal["FeatureCollection"] = "FeatureCollection"
    features: list[Feature]
