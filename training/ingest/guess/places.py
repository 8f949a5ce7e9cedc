"""The ways in which a file's rows could be placed, each tried against the regions."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import shapely

from eupas.model.arrays import Ints
from eupas.model.errors import EupasError

from ..spatial.places import Placer
from ..spatial.regions import Regions
from ..spatial.shapes import are_degrees, inner_points, parse_pairs, parse_shapes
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
_GUESSED_CRS = "The `crs` is a guess. Ask the file's publisher."
_AREA = (
    r"area|zone|zona|region|tract|geoid|geocode|location|community|neighbou?rhood|barrio|district"
    r"|ward|block|zip\w*|postcode|station|cell|taz|[lm]soa\w*|id|code"
)


@dataclass(frozen=True, eq=False)
class Candidate:
    place: Place
    found: Ints
    end: End | None
    weight: float
    """Near one for coordinates and names. Numbers can match ids by chance."""
    caveat: str = ""

    @property
    def score(self) -> float:
        return self.weight * float(np.mean(self.found >= 0))

    def option(self) -> Option:
        placed = np.count_nonzero(self.found >= 0)
        comment = f"places {placed:,} of {len(self.found):,} sampled rows"
        return Option(
            self.place.id or self.place.model_dump(exclude_none=True), comment, self.caveat
        )


def candidates(sample: Sample, regions: Regions, id_column: str) -> list[Candidate]:
    """Those that fit, likeliest first."""
    points = list(_by_point(sample, regions)) if regions.shapes is not None else []
    ids = [_by_id(column, sample, regions, id_column, points) for column in sample.columns]
    fitting = [candidate for candidate in (*points, *ids) if candidate and candidate.score > 0]
    # Rounding leaves near ties in the order tried, which has the plainest forms first.
    return sorted(fitting, key=lambda candidate: -round(candidate.score, 2))


def close_options(ranked: list[Candidate]) -> list[Option]:
    return [candidate.option() for candidate in ranked if candidate.score >= 0.5 * ranked[0].score]


def _by_point(sample: Sample, regions: Regions) -> Iterator[Candidate]:
    def tried(place: Place, column: Column, weight: float = 1) -> Candidate:
        found = Placer(place, regions, sample.cells)(sample.rows).regions
        return Candidate(place, found, _end(column), weight)

    def in_other_crs(column: Column) -> Iterator[Candidate]:
        x, y = inner_points(parse_shapes(column.cells))
        if (given := np.abs(x) + np.abs(y) > 720).any():
            for rank, crs in enumerate(fitting_crs(x[given], y[given], regions.locator)):
                projected = tried(Place(geometry=column.name, crs=crs), column, 0.99 - 0.05 * rank)
                yield replace(projected, caveat=_GUESSED_CRS)

    for name in sample.cells.sheet.shapes:
        yield (declared := tried(Place(geometry=name), Column(name, sample.rows[name])))
        yield from () if declared.score else in_other_crs(Column(name, sample.rows[name]))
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
        for rank, crs in enumerate(fitting_crs(x[given], y[given], regions.locator)):
            projected = tried(Place(x=east.name, y=north.name, crs=crs), east, 0.99 - 0.05 * rank)
            yield replace(projected, caveat=_GUESSED_CRS)
    for column in sample.columns:
        if not column.numeric and _holds_points(column):
            yield from in_other_crs(column)
            try:
                yield tried(Place(geometry=column.name), column, 0.99)
            except EupasError:
                for order in ("lat,lon", "lon,lat"):
                    yield tried(Place(geometry=column.name, order=order), column, 0.99)


def _by_id(
    column: Column, sample: Sample, regions: Regions, id_column: str, points: list[Candidate]
) -> Candidate | None:
    place, end = Place(id=column.name), _end(column)
    try:
        found = Placer(place, regions, sample.cells)(sample.rows).regions
    except EupasError:  # Its cells could name the regions in two ways.
        return None
    matched = found[found >= 0]
    if len(matched) <= 0.3 * np.count_nonzero(found != MISSING):
        return None
    same_end = [point for point in points if point.end == end and point.score > 0.2]
    if same_end:
        by_point = max(same_end, key=lambda point: point.score).found
        both = (found >= 0) & (by_point >= 0)
        agrees = both.any() and np.mean(found[both] == by_point[both]) > 0.8
        # The publisher's own ids are preferred to coordinates, which are often blurred.
        return Candidate(place, found, end, 1.02) if agrees else None
    if not column.numeric or all(len(text) > 4 for text in column.values):
        return Candidate(place, found, end, 1)
    spread = len(np.unique(matched)) / min(len(regions), len(matched))
    named = 0.4 * names_alike(id_column, column.name) + 0.2 * (column.says(_AREA) or bool(end))
    counter = column.numbers_rows and column.name != id_column
    weight = (0.4 * spread + named) * (0.5 if counter else 1)
    caveat = f"The numbers in {column.name!r} may match the ids by chance." if weight < 0.4 else ""
    return Candidate(place, found, end, weight, caveat)


def _holds_points(column: Column) -> bool:
    first = column.cells[:200]
    return not (shapely.is_missing(parse_shapes(first)) & np.isnan(parse_pairs(first)[0])).all()


def _end(column: Column) -> End | None:
    ends = [end for end, pattern in _ENDS.items() if column.says(pattern)]
    return ends[0] if len(ends) == 1 else None
