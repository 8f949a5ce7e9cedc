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
from eupas.model.data.history import Period
from eupas.model.errors import suggest

from .parsing.text import bare, clean
from .readers.sheet import GEOMETRY
from .sources.source import Source
from .spatial.crs import proj_offline

DISTRICTS = "districts"
NAMED_SECTIONS = ("tables", "attributes", "targets")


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
Columns = Annotated[tuple[str, ...], BeforeValidator(_listed)]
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
            if key == "period" and key not in keys:
                raise ValueError("`period` goes at the top of the file, before any section.")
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
    grid: Annotated[StrictFloat, Field(ge=1, le=100_000)] | None = None

    @model_validator(mode="after")
    def _named(self) -> Self:
        if self.grid and self.h3 is not None:
            raise ValueError("Give `grid` for squares or `h3` for hexagons, not both.")
        if not (self.id or self.name or self.grid) and self.h3 is None:
            raise ValueError(
                "Give `id`, the column that tells the areas apart, or cut them into cells with "
                "`grid` or `h3`."
            )
        return self


class ZonedSpec(InputSpec):
    zones: RegionsSpec | None = None


class Matrix(_Section):
    rows: Literal["origins", "destinations"]


class TripsSpec(ZonedSpec):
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


class PlacedSpec(ZonedSpec):
    place: Place = Place(geometry=GEOMETRY)


class AttributesSpec(PlacedSpec):
    values: Columns = ()
    totals: Columns = ()

    @model_validator(mode="after")
    def _each_once(self) -> Self:
        columns = [*self.values, *self.totals]
        if not columns:
            raise ValueError("Give `values` (such as a median) or `totals` (such as population).")
        for column in columns:
            if columns.count(column) > 1:
                raise ValueError(f"{column!r} is listed twice among `values` and `totals`.")
        return self


class _Counted(PlacedSpec):
    count: str | None = None


class TableSpec(_Counted):
    category: str | None = None
    categories: Values = ()

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if self.categories and (self.category or self.count):
            raise ValueError("`categories` are columns of counts, so drop `category` and `count`.")
        return self


class DistrictsSpec(_Counted):
    label: str


Covers = Annotated[
    Annotated[Values, Tag("ids")] | Annotated[dict[str, Condition], Tag("where")],
    Discriminator(lambda value: "where" if isinstance(value, dict) else "ids"),
]
"""Regions by id or name, or a filter on the rows of the regions file."""


class Time(_Section):
    """The column that says when a row happened."""

    column: str
    format: str | None = None

    @classmethod
    def _expand(cls, shorthand: Any) -> Any:
        return {"column": shorthand}


class TargetSpec(_Counted):
    value: str | None = None
    split: str | None = None
    distinct: Columns = ()
    time: Time | None = None
    covers: Covers | None = None
    adds_up: bool | None = None
    range: tuple[float, float] | None = None

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if self.value and self.count:
            raise ValueError("Give `value` (one row per region) or `count` (summed), not both.")
        if self.value and (self.time or self.distinct):
            raise ValueError(
                "`time` and `distinct` are for events, and `value` is one figure for each region. "
                "If the column holds numbers of events, give it as `count`."
            )
        if self.range and not self.range[0] < self.range[1]:
            raise ValueError("Write `range` as the least and then the most, like [0, 100].")
        return self

    @model_validator(mode="before")
    @classmethod
    def _one_date_format(cls, data: Any) -> Any:
        """A `format` given for `time` or for `where` on its column serves both."""
        try:
            time = Time.model_validate(data["time"])
            [key] = [key for key in data["where"] if bare(key) == bare(time.column)]
            pattern = {"format": time.format or data["where"][key]["format"]}
            where = {**data["where"], key: {**pattern, **data["where"][key]}}
        except (KeyError, TypeError, ValueError):
            return data
        return {**data, "where": where, "time": {"column": time.column, **pattern}}

    @property
    def kind(self) -> TargetKind:
        """A `value` may be a median or a rate, so it adds up only if the section says so."""
        return TargetKind(not self.value if self.adds_up is None else self.adds_up, self.range)


class CitySpec(_Section):
    name: str = "city"
    credit: _MayBeBlank = ""
    period: Period = "month"
    regions: RegionsSpec
    trips: TripsSpec | None = None
    tables: dict[Name, TableSpec] = {}
    attributes: dict[Name, AttributesSpec] = {}
    targets: dict[Name, TargetSpec] = {}
    districts: DistrictsSpec | None = None

    @model_validator(mode="after")
    def _distinct_names(self) -> Self:
        names = [TRIPS, *self.tables, *self.attributes, *self.targets]
        names += [DISTRICTS] if self.districts else []
        for name in names:
            if names.count(name) > 1:
                raise ValueError(f"Two inputs are named {name!r}. Rename a section.")
        return self

    @property
    def inputs(self) -> dict[str, ZonedSpec]:
        """Every section but the regions."""
        named: dict[str, ZonedSpec | None] = {TRIPS: self.trips, **self.tables}
        named |= {**self.attributes, **self.targets}
        if self.districts:
            named[DISTRICTS] = self.districts
        return {name: section for name, section in named.items() if section}

    def with_where(self, name: str, where: dict[str, Condition]) -> Self:
        """A copy in which one input has another filter."""
        section = self.inputs[name].model_copy(update={"where": where})
        for kind in NAMED_SECTIONS:
            if name in (sections := getattr(self, kind)):
                return self.model_copy(update={kind: {**sections, name: section}})
        return self.model_copy(update={name: section})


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
    elif fault["type"] == "model_type" and where[-1:] == ["zones"]:
        message = 'Write it like { path = "tracts.geojson", id = "GEOID" }.'
    elif fault["type"] == "model_type" and len(where) == 2 and where[0] in NAMED_SECTIONS:
        where.pop()
        message = f"Each needs a section with its own name, like [{where[0]}.NAME]."
    return f"[{'.'.join(where)}] {message}" if where else message
