"""Which regions form land-use districts, and what sets each apart."""

from pydantic import Field

from ..data.city import City
from ..errors import EupasError
from ..settings import MAX_CLUSTERS
from .base import Message, Request


class LandUseRequest(Request):
    k: int | None = Field(None, ge=2, le=MAX_CLUSTERS, examples=[12])
    """The number of clusters. Absent lets the model choose."""
    contiguous: bool = False
    """Keep each cluster in one piece."""

    def check(self, city: City) -> None:
        if self.k is not None and self.k > len(city):
            raise EupasError(f"k is {self.k}, and the city has only {len(city)} regions.")


class Assignment(Message):
    region_id: str = Field(examples=["12"])
    cluster: int = Field(examples=[3])


class Trait(Message):
    """A category of which a cluster's regions have unusually many or few."""

    table: str = Field(examples=["pois"])
    category: str = Field(examples=["bar"])
    mean: float = Field(examples=[14.5])
    """The count per region in the cluster."""
    city_mean: float = Field(examples=[5.2])
    """The count per region in the whole city."""
    score: float = Field(examples=[1.3])
    """The gap in standard deviations of the square-rooted counts. Positive means more."""


class TableTotal(Message):
    """All of a table's categories together."""

    table: str = Field(examples=["pois"])
    mean: float = Field(examples=[310.5])
    """The count per region in the cluster."""
    city_mean: float = Field(examples=[124.2])


class ClusterProfile(Message):
    cluster: int = Field(examples=[3])
    size: int = Field(examples=[15])
    """The number of regions."""
    traits: list[Trait]
    """What most sets the cluster apart, strongest first."""
    name: str = Field(examples=["High in bar and theatre"])
    """From its strongest traits and where it lies. Two clusters may share one."""
    totals: list[TableTotal]
    typical: list[str] = Field(examples=[["12", "18", "7"]])
    """The regions nearest to the cluster's mean embedding, nearest first."""


class LandUse(Message):
    k: int = Field(examples=[12])
    assignments: list[Assignment]
    nmi: float | None = Field(examples=[0.7])
    """Normalised mutual information with the reference districts. Null without them."""
    ari: float | None = Field(examples=[0.5])
    """Adjusted Rand index against the reference districts. Null without them."""
    clusters: list[ClusterProfile]
