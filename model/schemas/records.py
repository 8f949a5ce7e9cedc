"""Errors in the recorded targets, and how far they can move what was learnt from them."""

from pydantic import ConfigDict, Field

from ..data.city import City
from ..errors import EupasError
from .base import Message, Request
from .report import PushRange, ReportHeader
from .robustness import Names


class OnTargets(Request):
    targets: Names | None = None
    """Absent means all."""

    def names(self, city: City) -> list[str]:
        return list(dict.fromkeys(self.targets or city.targets))

    def check(self, city: City) -> None:
        if not city.targets:
            raise EupasError("This city has no target, so there is no prediction to test.")
        for name in self.names(city):
            city.target_column(name)


class RecordsRequest(OnTargets):
    """How far wrong recorded values can move the predictions, their total and their ranking."""

    model_config = ConfigDict(
        json_schema_extra={"examples": [{"epsilon": 0.1}, {"epsilon": 0, "wrong": 3}]}
    )

    epsilon: float = Field(0.1, ge=0, le=10)
    """The share by which every recorded value may be off."""
    wrong: int = Field(0, ge=0, le=1_000)
    """So many regions' values may also be anything from the target's floor to the highest."""
    top: int = Field(10, ge=1, le=100)
    """How many of the highest predictions to test, and of the weightiest records to list."""

    def names(self, city: City) -> list[str]:
        """By default it passes over transferred targets, unless there is no other."""
        recorded = [name for name in city.targets if name not in city.transferred]
        return recorded if recorded and not self.targets else super().names(city)

    def check(self, city: City) -> None:
        super().check(city)
        for name in self.names(city):
            city.check_recorded(name, "records that could be wrong")


class RegionRange(PushRange):
    region_id: str = Field(examples=["12"])


class TopRegion(RegionRange):
    rivals: int = Field(examples=[2])
    """The regions outside the top that could each pass it, of the 200 nearest. At 0 it stays in."""


class Record(Message):
    region_id: str = Field(examples=["12"])
    observed: float = Field(examples=[212])
    moves: float = Field(examples=[48.2])
    """The sum over all other regions of how far they move, if this value alone is at its worst."""


class RecordsFindings(Message):
    summary: str
    typical_move: float = Field(examples=[31.0])
    """The median over the regions of each one's furthest move."""
    total: PushRange | None
    """Over the city, by fitting again on the worst records. Null unless the target adds up."""
    top: list[TopRegion]
    """Highest prediction first."""
    records: list[Record]
    """Those that matter most, first."""
    regions: list[RegionRange]
    """Each under the errors that are worst for it, so these cannot all happen at once."""


class RecordsReport(ReportHeader):
    targets: dict[str, RecordsFindings]
    parameters: RecordsRequest
