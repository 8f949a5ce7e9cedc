"""From a row's place to its region."""

import numpy as np
import pyarrow as pa
import shapely

from eupas.model.arrays import Floats, Ints
from eupas.model.errors import EupasError

from ..parsing.cells import Cells
from ..parsing.text import distinct, whole
from ..sections.regions import Regions
from ..spec import Place
from ..tally import MISSING, OUTSIDE
from .shapes import are_degrees, inner_points, parse_pairs, parse_shapes, to_degrees


class Placer:
    """Places the rows of one sheet, and keeps what it takes to tell why that failed."""

    def __init__(self, place: Place, regions: Regions, cells: Cells) -> None:
        self._place, self._regions, self._cells = place, regions, cells
        self._crs = place.crs or (cells.sheet.crs(place.geometry) if place.geometry else None)
        self._convert = to_degrees(self._crs)
        self._placed = self._fit_swapped = self._given = self._not_degrees = 0

    def __call__(self, rows: pa.RecordBatch) -> Ints:
        """Each row's region, MISSING or OUTSIDE."""
        if self._place.id is not None:
            return self._by_id(rows[self._place.id])
        if self._place.geometry is not None:
            return self._by_geometry(rows, self._place.geometry)
        x, y = (
            self._cells.numbers(rows, c, degrees=not self._convert) for c in self._place.columns
        )
        return self._by_coordinates(x, y)

    def check(self) -> None:
        """Refuse a sheet whose coordinates are swapped, or are projected and have no CRS."""
        columns = " and ".join(map(repr, self._place.columns))
        where = f"{columns} of {self._cells.sheet.name}"
        if self._fit_swapped > self._placed:
            raise EupasError(
                f"Latitude and longitude (y and x) are swapped in {where}: {self._placed:,} points "
                f"are in a region as given, and {self._fit_swapped:,} the other way round. "
                + ("Mend the file." if self._place.geometry else "Exchange the two columns.")
            )
        if self._not_degrees > self._given / 2 and not self._placed:
            raise EupasError(
                f"The coordinates in {where} are not degrees, and look projected. Give the place "
                'their `crs`, as in { x = "X", y = "Y", crs = "EPSG:3435" }.'
            )

    def _by_id(self, column: pa.Array) -> Ints:
        texts, codes = distinct(column)
        found = np.array([self._regions.index.find(text) for text in texts], dtype=np.int64)
        counts = np.bincount(codes)
        unmatched = np.flatnonzero(found == OUTSIDE)
        self._cells.tally.unmatched.add((whole(texts[i]), counts[i]) for i in unmatched)
        return found[codes]

    def _by_geometry(self, rows: pa.RecordBatch, name: str) -> Ints:
        shapes = parse_shapes(rows[name])
        found = self._by_coordinates(*inner_points(shapes))
        first, second = parse_pairs(rows[name])
        pairs = ~np.isnan(first)
        if pairs.any():
            found[pairs] = self._by_pair(first[pairs], second[pairs])
        self._cells.note_unreadable(rows, name, shapely.is_missing(shapes) & ~pairs, "point")
        return found

    def _by_pair(self, first: Floats, second: Floats) -> Ints:
        """Portals write pairs both ways round, and almost everywhere only one way can fit."""
        if self._place.order == "lat,lon":
            return self._by_coordinates(second, first)
        if self._place.order == "lon,lat":
            return self._by_coordinates(first, second)
        west, south, east, north = self._regions.locator.bounds
        if west <= north and south <= east and not self._convert:
            raise EupasError(
                f"Here latitude and longitude are too alike to tell which comes first in "
                f'{self._place.geometry!r}. Add `order = "lat,lon"` or `"lon,lat"` to the place.'
            )
        found = np.maximum(self._locate(first, second), self._locate(second, first))
        self._take_stock(found, first, second)
        return found

    def _by_coordinates(self, x: Floats, y: Floats) -> Ints:
        found = self._locate(x, y)
        lost = np.flatnonzero(found < 0)
        self._fit_swapped += int((self._locate(y[lost], x[lost]) >= 0).sum())
        self._take_stock(found, x, y)
        return found

    def _take_stock(self, found: Ints, x: Floats, y: Floats) -> None:
        self._placed += int((found >= 0).sum())
        if not self._placed and not self._convert:
            size = np.maximum(np.abs(x), np.abs(y))
            self._given += int((size > 0).sum())
            self._not_degrees += int((size > 360).sum())

    def _locate(self, x: Floats, y: Floats) -> Ints:
        lon, lat = self._convert(x, y) if self._convert else (x, y)
        found = self._regions.locator.locate(lon, lat)
        found[~are_degrees(lon, lat) | ((x == 0) & (y == 0))] = MISSING
        return found
