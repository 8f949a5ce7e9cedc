"""Which regions form land-use districts, and what sets each apart."""

from pydantic import Field

from model.city import City
from model.errors import EupasError
from model.questions.base import Message, Request
from model.settings import MAX_CLUSTERS


class LandUseRequest(Request):
    k: int | None = Field(None, ge=2, le=MAX_CLUSTERS)
    """The number of clusters. Absent lets the model choose."""
    contiguous: bool = False
    """Keep each cluster in one piece."""

    def check(self, city: City) -> None:
        if self.k is not None and self.k > len(city):
            raise EupasError(f"k is {self.k}, and the city has only {len(city)} regions.")


class Assignment(Message):
    region_id: str
    cluster: int


class Trait(Message):
    """A category of which a cluster's regions have unusually many or few."""

    table: str
    category: str
    mean: float
    """The count per region in the cluster."""
    city_mean: float
    """The count per region in the whole city."""
    score: float
    """The gap in standard deviations of the square-rooted counts. Positive means more."""


class ClusterProfile(Message):
    cluster: int
    size: int
    """The number of regions."""
    traits: list[Trait]
    """What most sets the cluster apart, strongest first."""


class LandUse(Message):
    k: int
    assignments: list[Assignment]
    nmi: float | None
    """Normalised mutual information with the reference districts. Null without them."""
    ari: float | None
    """Adjusted Rand index against the reference districts. Null without them."""
    clusters: list[ClusterProfile]
