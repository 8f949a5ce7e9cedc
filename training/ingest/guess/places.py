"""The ways in which a file's rows could be placed, each tried against the regions."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pyarrow as pa
import shapely

from eupas.model.arrays import Floats, Ints
from eupas.model.errors import EupasError

from ..spatial.places import Placer
from ..spatial.regions import Regions
from ..spatial.shapes import are_degrees, are_polygons, inner_points, parse_pairs, parse_shapes
from ..spec import Place
from ..tally import MISSING
from .coordinates import coordinate_pairs, fitting_crs
from .regions import names_alike
from .sample import Column, Sample
from .section import Option

End = Literal["origin", "destination"]

_ENDS: dict[End, str] = {
    "origin": r"pickup\w*|pick|pu|start\w*|orig\w*|from|source|src|o|home|h|depart\w*|entry"
    r"|begin|checkout|von|residence|1",
    "destination": r"dropoff\w*|drop|do|end\w*|dest\w*|to|target|dst|d|work\w*|w|arriv\w*|exit"
    r"|finish|return|nach|ziel|2",
}
_AREA = (
    r"area|zone|zona|region|tract|geoid|geocode|location|community|neighbou?rhood|barrio|district"
    r"|ward|block|zip\w*|postcode|station|cell|taz|[lm]soa\w*|id|code"
)


@dataclass(frozen=True, eq=False)
class Candidate:
    place: Place
    regions: Regions
    found: Ints
    end: End | None
    weight: float
    """Near one for coordinates and names. Numbers can match ids by chance."""
    caveat: str = ""

    @property
    def score(self) -> float:
        return self.weight * float(np.mean(self.found >= 0))

    def in_head(self, sample: Sample) -> Ints:
        return Placer(self.place, self.regions, sample.cells)(sample.head).regions

    def agrees_with(self, other: "Candidate") -> bool:
        both = (self.found >= 0) & (other.found >= 0)
        return bool(both.any() and np.mean(self.found[both] == other.found[both]) > 0.8)

    def names_an_area(self, sample: Sample) -> bool:
        """By an id or a polygon, as a table of figures does."""
        if not (column := self.place.geometry):
            return bool(self.place.id)
        return bool(are_polygons(parse_shapes(sample.rows[column][:100])).any())

    def option(self) -> Option:
        placed, caveat = np.count_nonzero(self.found >= 0), self.caveat
        comment = f"places {placed:,} of {len(self.found):,} sampled rows"
        if not caveat and placed < 0.8 * np.count_nonzero(self.found != MISSING):
            caveat = f"This {comment}. Are the others of somewhere else?"
        return Option(self.place.id or self.place.model_dump(exclude_none=True), comment, caveat)


def candidates(
    sample: Sample, regions: Regions, id_column: str, points: bool = True
) -> list[Candidate]:
    """Those that fit, likeliest first."""
    by_point = list(_by_point(sample, regions)) if points and regions.wkb is not None else []
    ids = [
        c
        for column in sample.columns
        if (c := _by_id(column, sample, regions, id_column, by_point))
    ]
    ids = [_confirmed(candidate, ids) for candidate in ids]
    fitting = [candidate for candidate in (*by_point, *ids) if candidate.score > 0]
    # Rounding leaves near ties in the order tried, which has the plainest forms first.
    return sorted(fitting, key=lambda candidate: -round(candidate.score, 2))


def _confirmed(candidate: Candidate, ids: list[Candidate]) -> Candidate:
    """Numbers that agree with a column of names are ids, and no chance match."""
    sure = [other for other in ids if other.weight == 1 and other.end == candidate.end]
    if candidate.weight < 1 and any(map(candidate.agrees_with, sure)):
        return replace(candidate, weight=1.01, caveat="")
    return candidate


def close_options(ranked: list[Candidate]) -> list[Option]:
    return [candidate.option() for candidate in ranked if candidate.score >= 0.5 * ranked[0].score]


def _by_point(sample: Sample, regions: Regions) -> Iterator[Candidate]:
    def tried(place: Place, column: Column, weight: float = 1) -> Candidate:
        found = Placer(place, regions, sample.cells)(sample.rows).regions
        return Candidate(place, regions, found, end_named(column.name), weight)

    def projected(place: Place, column: Column, x: Floats, y: Floats) -> Iterator[Candidate]:
        for rank, crs in enumerate(fitting_crs(x, y, regions.locator)):
            found = tried(place.model_copy(update={"crs": crs}), column, 0.99 - 0.05 * rank)
            yield replace(found, caveat="The `crs` is a guess. Ask the file's publisher.")

    def by_shape(column: Column, weight: float) -> Iterator[Candidate]:
        yield (found := tried(Place(geometry=column.name), column, weight))
        x, y = inner_points(parse_shapes(column.cells))
        if not found.score and (beyond := np.abs(x) + np.abs(y) > 360).any():
            yield from projected(found.place, column, x[beyond], y[beyond])

    for name in sample.cells.sheet.shapes:
        yield from by_shape(Column(name, sample.rows[name]), 1)
    for east, north in coordinate_pairs(sample.columns, regions.locator):
        x, y = (
            sample.cells.parse_numbers(sample.rows, c.name, degrees=True) for c in (east, north)
        )
        given = np.abs(x) + np.abs(y) > 0
        if not given.any():
            continue
        if are_degrees(x[given] / 2, y[given] / 2).mean() > 0.5:
            yield tried(Place(lon=east.name, lat=north.name), east)
            swapped = tried(Place(lon=north.name, lat=east.name), east, 0.99)
            caveat = (
                f"{east.name!r} and {north.name!r} seem to be swapped, or else {regions.file} is."
            )
            yield replace(swapped, caveat=caveat)
            continue
        yield from projected(Place(x=east.name, y=north.name), east, x[given], y[given])
    for column in sample.columns:
        if not column.numeric and _holds_points(column):
            try:
                yield from by_shape(column, 0.99)
            except EupasError:
                for order in ("lat,lon", "lon,lat"):
                    yield tried(Place(geometry=column.name, order=order), column, 0.99)


def _by_id(
    column: Column, sample: Sample, regions: Regions, id_column: str, points: list[Candidate]
) -> Candidate | None:
    place, end = Place(id=column.name), end_named(column.name)
    try:
        found = Placer(place, regions, sample.cells)(sample.rows).regions
    except EupasError:  # Its cells could name the regions in two ways.
        return None
    matched = found[found >= 0]
    telling = not column.numeric or all(len(text) > 4 for text in column.values)
    # A table of a whole state has few rows of one city.
    many = telling and len(np.unique(matched)) >= max(10, 0.05 * len(regions))
    if len(matched) <= 0.3 * np.count_nonzero(found != MISSING) and not many:
        return None
    candidate = Candidate(place, regions, found, end, 1)
    same_end = [point for point in points if point.end == end and point.score > 0.2]
    if same_end:
        agrees = candidate.agrees_with(max(same_end, key=lambda point: point.score))
        # The publisher's own ids are preferred to coordinates, which are often blurred.
        return replace(candidate, weight=1.02) if agrees else None
    if telling:
        return candidate
    spread = len(np.unique(matched)) / min(len(regions), len(matched))
    named = 0.4 * names_alike(id_column, column.name) + 0.2 * (column.says(_AREA) or bool(end))
    counter = column.numbers_rows and column.name != id_column
    weight = (0.4 * spread + named) * (0.5 if counter else 1)
    caveat = f"The numbers in {column.name!r} may match the ids by chance." if weight < 0.4 else ""
    return replace(candidate, weight=weight, caveat=caveat)


def _holds_points(column: Column) -> bool:
    first = column.cells[:200]
    return not (shapely.is_missing(parse_shapes(first)) & np.isnan(parse_pairs(first)[0])).all()


def end_named(name: str) -> End | None:
    ends = [end for end, pattern in _ENDS.items() if Column(name, pa.nulls(0)).says(pattern)]
    return ends[0] if len(ends) == 1 else None
