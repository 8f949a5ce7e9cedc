"""From a row's place to its region."""

from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import shapely

from eupas.model.arrays import Array, Floats, Ints
from eupas.model.errors import EupasError

from ..parsing.cells import Cells
from ..parsing.id_columns import IdColumn
from ..parsing.runs import Runs
from ..parsing.text import distinct, whole
from ..spec import Place
from ..tally import MISSING, OUTSIDE
from .crs import to_degrees
from .regions import Regions
from .shapes import are_degrees, inner_points, parse_pairs, parse_shapes


@dataclass(frozen=True)
class Placement:
    """Everything is by row, so that each section can account for the rows that it keeps."""

    regions: Ints
    """Each row's region, MISSING or OUTSIDE."""
    unreadable: dict[str, Array] = field(default_factory=dict)
    """By column."""
    fits_swapped: Array | None = None
    """Whether a point that is in no region would be in one with its coordinates exchanged."""
    magnitude: Floats | None = None
    """The larger coordinate, where they are taken for degrees."""

    def filter(self, mask: Array) -> "Placement":
        if mask.all():
            return self
        return Placement(
            self.regions[mask],
            {column: failed[mask] for column, failed in self.unreadable.items()},
            None if self.fits_swapped is None else self.fits_swapped[mask],
            None if self.magnitude is None else self.magnitude[mask],
        )


class Placer:
    """Places the rows of one sheet."""

    def __init__(self, place: Place, regions: Regions, cells: Cells) -> None:
        self._place, self._regions, self._cells = place, regions, cells
        crs = place.crs or (cells.sheet.crs(place.geometry) if place.geometry else None)
        self._convert = to_degrees(crs, cells.sheet.name)
        self._ids = IdColumn(regions.index, cells, place.id) if place.id else None

    def __call__(self, rows: pa.RecordBatch) -> Placement:
        if self._ids:
            texts, codes = distinct(rows[self._place.id])
            return Placement(self._ids.find(texts)[codes])
        if self._place.geometry is not None:
            return self._by_geometry(rows, self._place.geometry)
        columns = self._place.columns
        x, y = (self._cells.parse_numbers(rows, c, degrees=not self._convert) for c in columns)
        unreadable = {columns[0]: np.isnan(x), columns[1]: np.isnan(y)}
        return replace(self._by_coordinates(x, y), unreadable=unreadable)

    def _by_geometry(self, rows: pa.RecordBatch, name: str) -> Placement:
        shapes = parse_shapes(rows[name])
        x, y = inner_points(shapes)
        first, second = parse_pairs(rows[name])
        pairs = ~np.isnan(first)
        if pairs.any():
            x[pairs], y[pairs] = self._in_order(first[pairs], second[pairs])
        placement = self._by_coordinates(x, y)
        return replace(placement, unreadable={name: shapely.is_missing(shapes) & ~pairs})

    def _in_order(self, first: Floats, second: Floats) -> tuple[Floats, Floats]:
        """Portals write pairs both ways round, and almost everywhere only one way can fit."""
        if self._place.order:
            return (second, first) if self._place.order == "lat,lon" else (first, second)
        west, south, east, north = self._regions.locator.bounds
        if west <= north and south <= east and not self._convert:
            raise EupasError(
                f"Here latitude and longitude are too alike to tell which comes first in "
                f'{self._place.geometry!r}. Add `order = "lat,lon"` or `"lon,lat"` to the place.'
            )
        swap = self._locate(second, first) > self._locate(first, second)
        return np.where(swap, second, first), np.where(swap, first, second)

    def _by_coordinates(self, x: Floats, y: Floats) -> Placement:
        found = self._locate(x, y)
        lost = np.flatnonzero(found < 0)
        found[lost[x[lost] == y[lost]]] = MISSING  # Such as -1,-1 and 99,99.
        fits_swapped = np.zeros(len(found), dtype=bool)
        fits_swapped[lost] = self._locate(y[lost], x[lost]) >= 0
        magnitude = None if self._convert else np.maximum(np.abs(x), np.abs(y))
        return Placement(found, {}, fits_swapped, magnitude)

    def _locate(self, x: Floats, y: Floats) -> Ints:
        lon, lat = self._convert(x, y) if self._convert else (x, y)
        found = self._regions.locator.locate(lon, lat)
        found[~are_degrees(lon, lat) | ((x == 0) & (y == 0))] = MISSING
        return found


class PlaceCheck:
    """Keeps what it takes to tell why one section's rows of one sheet were not placed."""

    def __init__(self, place: Place, cells: Cells, regions_file: str) -> None:
        self._place, self._cells, self._regions_file = place, cells, regions_file
        self._runs = Runs()
        self._placed = self._fit_swapped = self._given = self._not_degrees = 0

    def add(self, rows: pa.RecordBatch, placement: Placement) -> None:
        if self._place.id is not None:
            texts, codes = distinct(rows[self._place.id].filter(placement.regions == OUTSIDE))
            self._cells.tally.unmatched.add(zip(map(whole, texts), np.bincount(codes), strict=True))
            self._runs.add(placement.regions)
            return
        kind = "point" if self._place.geometry else "number"
        for column, failed in placement.unreadable.items():
            self._cells.note_unreadable(rows, column, failed, kind)
        self._placed += int(np.count_nonzero(placement.regions >= 0))
        if placement.fits_swapped is not None:
            self._fit_swapped += int(np.count_nonzero(placement.fits_swapped))
        if not self._placed and placement.magnitude is not None:
            self._given += int((placement.magnitude > 0).sum())
            self._not_degrees += int((placement.magnitude > 360).sum())

    def check(self) -> None:
        """Refuse ids that are written once for a group, swapped coordinates, or a missing CRS."""
        columns = " and ".join(map(repr, self._place.columns))
        where = f"{columns} of {self._cells.sheet.name}"
        self._runs.check(self._place.columns[0], self._cells.sheet.name)
        if self._fit_swapped > self._placed:
            raise EupasError(
                f"Latitude and longitude (y and x) are swapped in {where}: {self._placed:,} points "
                f"are in a region as given, and {self._fit_swapped:,} the other way round. "
                + ("Mend the file." if self._place.geometry else "Exchange the two columns.")
                + f" If those are right, mend {self._regions_file}, which is swapped instead."
            )
        if self._not_degrees > self._given / 2 and not self._placed:
            raise EupasError(
                f"The coordinates in {where} are not degrees, and look projected. Give the place "
                'their `crs`, as in { x = "X", y = "Y", crs = "EPSG:3435" }.'
            )
