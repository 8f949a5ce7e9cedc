"""Requests to attack the model's inputs."""

from collections.abc import Collection, Container
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, ConfigDict, Field, model_validator

from ..data.city import City
from ..errors import EupasError, not_found
from ..forecast.calendar import backtest_origins
from .base import MAX_LISTED_REGIONS, Name, RegionId, Request
from .land_use import LandUseRequest

LAND_USE = "land_use"
FORECAST = "forecast:"
MAX_STEPS = 2_000
MAX_TOTAL_STEPS = 10_000

Names = Annotated[list[Name], Field(min_length=1, max_length=1_000)]
RegionIds = Annotated[list[RegionId], Field(min_length=1, max_length=MAX_LISTED_REGIONS)]


def target_tasks(city: City) -> dict[str, str]:
    """Each target by its task's name, which is its own unless that is the clustering's."""
    alias = LAND_USE
    while alias in city.targets:
        alias = f"target:{alias}"
    return {alias if target == LAND_USE else target: target for target in city.targets}


def forecast_tasks(city: City) -> dict[str, str]:
    """Each target that has a backtest, by the name of the task on its history."""
    tested = [name for name, h in city.histories.items() if backtest_origins(h.period, len(h))[0]]
    return forecast_names(tested, city.targets)


def forecast_names(targets: Collection[str], taken: Container[str]) -> dict[str, str]:
    prefix = FORECAST
    while any(prefix + name in taken for name in targets):
        prefix += FORECAST
    return {prefix + name: name for name in targets}


class _Tampering(Request):
    tables: Names | None = None
    """The tables that may change, `trips` and `attributes` among them. Absent means all."""
    seed: int = Field(0, ge=0, lt=2**32)
    """The same request with the same seed gives the same answer."""

    def check(self, city: City) -> None:
        for name in self.tables or ():
            city.profile(name)


class _Report(_Tampering):
    tasks: Names | None = None
    """Targets, `land_use` for the clusters, and `forecast:TARGET` for a history. Absent means all,
    or with `tables` all but the histories. A target named land_use goes by `target:land_use`."""
    region_ids: RegionIds | None = None
    """The regions whose counts may change, with the trips that start or end there. Absent means
    all. Error is always measured over the whole city."""
    k: Annotated[int | None, LandUseRequest.model_fields["k"]] = None
    nearest: int = Field(5, ge=0, le=1_000)
    """For so many hot spots, and so many other regions, find the false reports that flip each.
    They are the nearest to the list's threshold."""

    def count_tasks(self, city: City) -> list[str]:
        """The names of the tasks on the trips, tables and attributes."""
        known = [*target_tasks(city), LAND_USE]
        if self.tasks is None:
            return known if city.profiles else []
        return [name for name in dict.fromkeys(self.tasks) if name in known]

    def forecast_targets(self, city: City) -> list[str]:
        known = forecast_tasks(city)
        if self.tasks is None:
            return [] if self.tables else list(known.values())
        return [known[name] for name in dict.fromkeys(self.tasks) if name in known]

    def check(self, city: City) -> None:
        super().check(city)
        known = [*target_tasks(city), LAND_USE, *forecast_tasks(city)]
        for name in self.tasks or ():
            if name not in known:
                raise not_found("task", name, known)
        if self.count_tasks(city) or not self.forecast_targets(city):
            histories = " but its histories, which tasks such as forecast:TARGET cover"
            city.check_inputs("tamper with" + (histories if forecast_tasks(city) else ""))
        for region_id in self.region_ids or ():
            city.row(region_id)
        LandUseRequest(k=self.k).check(city)


class _Budget(Request):
    epsilon: float = Field(0.1, ge=0, le=10)
    """Each count c may move by up to `epsilon * c + slack`, and stays at or above zero."""
    slack: float = Field(0, ge=0, le=1_000)
    """Above zero, it allows phantom trips and places where the city has none."""


class PgdOptions(_Tampering, _Budget):
    steps: int = Field(4, ge=1, le=MAX_STEPS)
    """Gradient steps in each run. The first run begins with FGSM's step."""
    step_size: float = Field(2, gt=0, le=2)
    """In units of each count's budget, so 2 crosses from edge to edge. It shrinks over a run."""
    restarts: int = Field(1, ge=0, le=100)
    """Further runs, from random points. `steps * (1 + restarts)` is at most 10,000."""

    @model_validator(mode="after")
    def _bounded_work(self) -> Self:
        if self.steps * (1 + self.restarts) > MAX_TOTAL_STEPS:
            raise ValueError(f"steps * (1 + restarts) may be at most {MAX_TOTAL_STEPS:,}.")
        return self


class FgsmRequest(_Report, _Budget):
    """One step along the sign of the gradient, to the edge of the budget."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"epsilon": 0.1}]})

    method: Literal["fgsm"] = "fgsm"
    steps: Annotated[int, Field(ge=1, le=MAX_STEPS), AfterValidator(lambda steps: 1)] = 1
    """Accepted so that one body suits every method. FGSM takes one step, and reports 1."""


class PgdRequest(_Report, PgdOptions):
    """Repeated gradient steps within the budget. The most harmful point found is kept."""

    model_config = ConfigDict(
        json_schema_extra={"examples": [{"epsilon": 0.1}, {"tasks": ["crime"], "steps": 50}]}
    )

    method: Literal["pgd"] = "pgd"


class NoiseRequest(_Report):
    """Faults with no attacker: Poisson noise of mean 1 added to cells, and records lost."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"epsilon": 0.3}]})

    method: Literal["noise"] = "noise"
    epsilon: float = Field(0.1, ge=0, le=1)
    """The share of cells that get noise, or of records lost. The curve adds 0.1, 0.3 and 0.9."""
    steps: int = Field(3, ge=1, le=1_000)
    """Random draws of each kind at each share. The worst is reported."""


ReportRequest = FgsmRequest | PgdRequest | NoiseRequest


class PushRequest(PgdOptions):
    """How far a region's predictions can be pushed by tampering only with its own counts."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"region_id": "12"}]})

    region_id: RegionId
    targets: Names | None = None
    """Absent means all."""

    def check(self, city: City) -> None:
        city.check_inputs("tamper with")
        super().check(city)
        city.row(self.region_id)
        if not city.targets:
            raise EupasError("This city has no target, so there is no prediction to push.")
        for name in self.targets or ():
            city.target_column(name)
