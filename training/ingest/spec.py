"""The keys of city.toml, with each section bound to its source of rows."""

import io
from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    PlainValidator,
    StrictFloat,
    Tag,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
    model_validator,
)
from pyproj import CRS
from pyproj.exceptions import CRSError

from eupas.model.data.city import TRIPS, TargetKind
from eupas.model.errors import suggest

from .parsing.text import clean
from .readers.sheet import GEOMETRY
from .sources.source import Source
from .spatial.crs import proj_offline

DISTRICTS = "districts"


def _known_crs(text: str) -> str:
    try:
        with proj_offline():
            CRS(text)
    except CRSError:
        raise ValueError(f'{text!r} is not a known CRS. Write a code like "EPSG:3435".') from None
    return text


def _known_encoding(name: str) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), name)
    except LookupError:
        raise ValueError(f'{name!r} is not an encoding. Write one like "cp1252".') from None
    return name


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


_PATHS = TypeAdapter[tuple[str, ...]](
    Annotated[tuple[str, ...], BeforeValidator(_listed), Field(min_length=1)],
    config=ConfigDict(coerce_numbers_to_str=True, str_min_length=1),
)


def _bound(value: Any, info: ValidationInfo) -> Source:
    """A source stands for itself. The validation's context makes one from paths."""
    if isinstance(value, Source):
        return value
    if info.context is None:
        raise ValueError("Give a source of rows, or load the spec from a city.toml.")
    source: Source = info.context(_PATHS.validate_python(value))
    return source


Crs = Annotated[str, AfterValidator(_known_crs)]
_MayBeBlank = Annotated[str, Field(min_length=0), BeforeValidator(clean)]
Values = Annotated[tuple[_MayBeBlank, ...], BeforeValidator(_listed)]
Name = Annotated[str, Field(pattern=r"^\w[\w .-]*$")]


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, str_min_length=1)

    @classmethod
    def _expand(cls, shorthand: Any) -> Any:
        return shorthand

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return cls._expand(data)
        keys = [field.alias or name for name, field in cls.model_fields.items()]
        for key in data:
            if key not in keys:
                raise ValueError(f"Unknown key {key!r}. {suggest(key, keys)}")
        return data


class Place(_Section):
    """The columns that say where a row is."""

    id: str | None = None
    lon: str | None = None
    lat: str | None = None
    x: str | None = None
    y: str | None = None
    geometry: str | None = None
    crs: Crs | None = None
    order: Literal["lat,lon", "lon,lat"] | None = None

    @classmethod
    def _expand(cls, shorthand: Any) -> Any:
        return {"id": shorthand}

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        given = {key for key, value in self if value is not None} - {"crs", "order"}
        if given not in ({"id"}, {"lon", "lat"}, {"x", "y"}, {"geometry"}):
            raise ValueError(
                "Give a column of ids, { lon, lat }, { x, y, crs } or { geometry } as the place."
            )
        return self

    @property
    def columns(self) -> list[str]:
        columns = (self.id, self.lon, self.lat, self.x, self.y, self.geometry)
        return [column for column in columns if column is not None]


class Condition(_Section):
    """What a column must hold for its row to be kept."""

    among: Values | None = Field(None, alias="in")
    excluded: Values = Field((), alias="not")
    start: StrictFloat | date | None = Field(None, alias="from")
    end: StrictFloat | date | None = Field(None, alias="to")
    format: str | None = None

    @classmethod
    def _expand(cls, shorthand: Any) -> Any:
        if isinstance(shorthand, date):
            return {"from": shorthand, "to": shorthand}
        return {"in": shorthand}

    @model_validator(mode="after")
    def _sound_range(self) -> Self:
        if self.start is not None and self.end is not None:
            if type(self.start) is not type(self.end):
                raise ValueError("`from` and `to` must be two dates or two numbers.")
            if self.start > self.end:  # type: ignore[operator]
                raise ValueError("`from` comes after `to`.")
        return self


class ReadOptions(_Section):
    """How a source is read."""

    member: str | None = None
    sheet: str | None = None
    layer: str | None = None
    columns: tuple[_MayBeBlank, ...] | None = None
    rename: dict[str, str] = {}
    encoding: Annotated[str, AfterValidator(_known_encoding)] | None = None
    decimal: Literal[".", ","] | None = None


class InputSpec(ReadOptions):
    """A source, how to read it, and which rows to keep."""

    source: Annotated[Source, PlainValidator(_bound)] = Field(alias="path")
    where: dict[str, Condition] = {}

    def same_rows(self, other: "InputSpec") -> bool:
        """Whether the two read the same rows in the same way, before any `where`."""
        keys = ("source", *ReadOptions.model_fields)
        return all(getattr(self, key) == getattr(other, key) for key in keys)


class RegionsSpec(InputSpec):
    id: str | None = None
    name: str | None = None
    geometry: str | None = None
    crs: Crs | None = None
    h3: Annotated[int, Field(ge=0, le=15)] | None = None

    @model_validator(mode="after")
    def _named(self) -> Self:
        if not (self.id or self.name) and self.h3 is None:
            raise ValueError("Give `id`, the column that tells regions apart, or `h3`.")
        return self


class Matrix(_Section):
    rows: Literal["origins", "destinations"]


class TripsSpec(InputSpec):
    origin: Place | None = None
    destination: Place | None = None
    count: str | None = None
    matrix: Matrix | None = None

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if self.matrix and (self.origin or self.destination or self.count or self.where):
            raise ValueError("A `matrix` takes no `origin`, `destination`, `count` or `where`.")
        if not (self.matrix or (self.origin and self.destination)):
            raise ValueError('Give `origin` and `destination`, or `matrix = { rows = "origins" }`.')
        return self


class _Placed(InputSpec):
    place: Place = Place(geometry=GEOMETRY)
    count: str | None = None


class TableSpec(_Placed):
    category: str | None = None
    categories: Values = ()

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if self.categories and (self.category or self.count):
            raise ValueError("`categories` are columns of counts, so drop `category` and `count`.")
        return self


class DistrictsSpec(_Placed):
    label: str


Covers = Annotated[
    Annotated[Values, Tag("ids")] | Annotated[dict[str, Condition], Tag("where")],
    Discriminator(lambda value: "where" if isinstance(value, dict) else "ids"),
]
"""Regions by id or name, or a filter on the rows of the regions file."""


class TargetSpec(_Placed):
    value: str | None = None
    covers: Covers | None = None
    adds_up: bool | None = None
    range: tuple[float, float] | None = None

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if self.value and self.count:
            raise ValueError("Give `value` (one row per region) or `count` (summed), not both.")
        if self.range and not self.range[0] < self.range[1]:
            raise ValueError("Write `range` as the least and then the most, like [0, 100].")
        return self

    @property
    def kind(self) -> TargetKind:
        """A `value` may be a median or a rate, so it adds up only if the section says so."""
        return TargetKind(not self.value if self.adds_up is None else self.adds_up, self.range)


class CitySpec(_Section):
    name: str = "city"
    credit: _MayBeBlank = ""
    regions: RegionsSpec
    trips: TripsSpec
    tables: Annotated[dict[Name, TableSpec], Field(min_length=1)]
    targets: dict[Name, TargetSpec] = {}
    districts: DistrictsSpec | None = None

    @model_validator(mode="after")
    def _distinct_names(self) -> Self:
        names = [TRIPS, *self.tables, *self.targets, *([DISTRICTS] if self.districts else [])]
        for name in names:
            if names.count(name) > 1:
                raise ValueError(f"Two inputs are named {name!r}. Rename a table or target.")
        return self


def explain(error: ValidationError) -> str:
    fault = error.errors()[0]
    where = [str(part) for part in fault["loc"]]
    message = fault["msg"].removeprefix("Value error, ")
    if fault["type"] == "missing":
        message = f"The key `{where.pop()}` is missing."
    elif fault["type"] == "string_too_short":
        message = "This is blank. Fill it in."
    elif where[-1:] == ["[key]"]:
        where.pop()
        message = "A name may hold letters, digits, spaces, dots and dashes."
    elif where[-2:] in (["from", "float"], ["to", "float"]):
        where.pop()
        message = "Write a date like 2023-01-31, or a number."
    elif fault["type"] == "model_type" and len(where) == 2 and where[0] in ("tables", "targets"):
        where.pop()
        message = f"Each needs a section with its own name, like [{where[0]}.NAME]."
    return f"[{'.'.join(where)}] {message}" if where else message
