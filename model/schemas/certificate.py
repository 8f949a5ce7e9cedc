"""A proved limit on the harm that tampered counts can do."""

from typing import Annotated

from pydantic import ConfigDict, Field

from ..data.city import City
from .base import Message
from .records import OnTargets, RegionRange
from .report import ReportHeader
from .robustness import Names, PgdRequest, RegionIds, target_tasks

_ATTACK = PgdRequest.model_fields


class CertifyRequest(OnTargets):
    """Limits that no change of the counts within the budget can take a region's answer past."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"epsilon": 0.02}]})

    epsilon: Annotated[float, _ATTACK["epsilon"]] = 0.02
    slack: Annotated[float, _ATTACK["slack"]] = 0
    tables: Annotated[Names | None, _ATTACK["tables"]] = None
    region_ids: Annotated[RegionIds | None, _ATTACK["region_ids"]] = None

    def attack(self, city: City) -> PgdRequest:
        """PGD under the same budget. Its tasks are in the order of `names`."""
        tasks = {target: task for task, target in target_tasks(city).items()}
        budget = self.model_dump(exclude={"targets"})
        return PgdRequest(**budget, tasks=[tasks[name] for name in self.names(city)])

    def check(self, city: City) -> None:
        super().check(city)
        self.attack(city).check(city)


class CertifiedRegion(RegionRange):
    median: float = Field(examples=[198.2])
    median_lowest: float = Field(examples=[180.4])
    median_highest: float = Field(examples=[217.0])


class Certified(Message):
    summary: str
    clean_mae: float | None = Field(examples=[49.9])
    """Null, as are the next two, for a transferred target."""
    attacked_mae: float | None = Field(examples=[53.8])
    """What PGD reaches on the served model. The worst harm is at least this."""
    certified_mae: float | None = Field(examples=[70.7])
    """With every region at its worse limit at once. The worst harm is at most this."""
    attacked_shift: float = Field(examples=[4.1])
    """How far that attack moves a region's expected value, on average."""
    certified_shift: float = Field(examples=[22.4])
    """The proved limit on the same."""
    outside: int = Field(examples=[0])
    """The regions that PGD took past their limits. Only by the embedding can the served model
    leave them."""
    regions: list[CertifiedRegion]


class Certificate(ReportHeader):
    certifies: str
    """Exactly what is proved, and of which predictor."""
    targets: dict[str, Certified]
    parameters: CertifyRequest
