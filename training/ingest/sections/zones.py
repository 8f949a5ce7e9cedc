"""Where a section's rows are placed: in the regions, or in zones that are then shared out."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import shapely
from scipy.sparse import csr_array

from eupas.model.arrays import Array, Floats
from eupas.model.errors import EupasError

from ..scan.query import Query
from ..spatial.crs import to_degrees
from ..spatial.overlap import Overlap
from ..spatial.regions import Regions
from ..spatial.shapes import are_polygons, parse_shapes
from ..spec import Place, PlacedSpec, RegionsSpec, ZonedSpec
from ..sums.zoned import Zoned
from .regions import read_regions


@dataclass(frozen=True)
class Sharing:
    """Takes one section's sums to the regions. With no zones, they are there already."""

    regions: Regions
    areas: Sequence[Regions]
    """What each of the section's places names."""
    overlap: Overlap | None

    def query(self, query: Query) -> Query:
        """Takes one that has a single sum, and whose `covered` is of the regions."""
        if not self.overlap:
            return query
        covered = np.ones(len(self.regions)) if query.covered is None else query.covered
        zones = self.overlap.shares @ covered
        inside = [covered if areas is self.regions else zones for areas in self.areas]
        [total] = query.sums
        zoned = Zoned(total, inside)
        return replace(query, sums=[zoned], areas=self.areas, covered=None)

    def notes(self, query: Query, averaged: bool = False) -> list[str]:
        if not (self.overlap and isinstance(zoned := query.sums[0], Zoned)):
            return []
        shared = f"{'Averaged over' if averaged else 'Shared out from'} {len(self.overlap.zones):,}"
        return [f"{shared} zones by area. {zoned.fell_outside(averaged)}"]

    def totals(self, figures: Floats) -> Floats:
        return self.overlap.totals(figures) if self.overlap else figures

    def means(self, figures: Floats) -> Floats:
        return self.overlap.means(figures) if self.overlap else figures

    def counts(self, counts: csr_array) -> csr_array:
        return self.overlap.counts(counts) if self.overlap else counts

    def pairs(self, counts: csr_array) -> csr_array:
        origins, destinations = (areas is not self.regions for areas in self.areas)
        return self.overlap.pairs(counts, origins, destinations) if self.overlap else counts

    def labels(self, counts: csr_array) -> csr_array:
        return self.overlap.label_areas(counts) if self.overlap else counts


@dataclass(frozen=True)
class Layout:
    """The regions, and each set of zones over them, read once for all the sections that use it."""

    spec: RegionsSpec
    regions: Regions
    _overlaps: list[tuple[RegionsSpec, Overlap]] = field(default_factory=list)

    def sharing(self, spec: ZonedSpec, places: Sequence[Place]) -> Sharing:
        if not spec.zones:
            return Sharing(self.regions, [self.regions] * len(places), None)
        overlap = next((known for zones, known in self._overlaps if zones == spec.zones), None)
        if not overlap:
            try:
                zones = read_regions(spec.zones)
            except EupasError as error:
                raise EupasError(f"In `zones`: {error}") from None
            overlap = Overlap(zones, self.regions)
            self._overlaps.append((spec.zones, overlap))
        # Beside an end that is an id, a point has no need of a zone.
        by_id = any(place.id for place in places)
        areas = [self.regions if by_id and not place.id else overlap.zones for place in places]
        return Sharing(self.regions, areas, overlap)

    def check_undivided(self, spec: PlacedSpec, column: str) -> None:
        """A polygon is placed by one point, which would put a tract's people in a single cell."""
        if not spec.zones and spans_regions(first_polygons(spec, [column]), self.regions):
            raise EupasError(
                f"The file's polygons are larger than the regions, so each {column!r} would go to "
                "just one of the regions that it covers. To share it out by area, give the same "
                'file as `zones`, as in `zones = { path = "tracts.geojson", id = "GEOID" }`.'
            )


def spans_regions(polygons: Array, regions: Regions) -> bool:
    if regions.wkb is None or not len(polygons):
        return False
    some = shapely.from_wkb(regions.wkb[:: len(regions) // 1000 + 1])
    return bool(np.median(shapely.area(polygons)) > 2 * np.quantile(shapely.area(some), 0.9))


def first_polygons(spec: PlacedSpec, columns: Sequence[str]) -> Array:
    """Those among the first shapes of a section that is placed by its geometry, in degrees."""
    if column := spec.place.geometry:
        sheet = next(spec.source.open(spec)).select([column, *columns, *spec.where]).sheets[0]
        for batch in sheet.read([sheet.position(column)]):
            return polygons_in_degrees(batch.columns[0][:100], spec.place.crs or sheet.crs(column))
    return np.array([], dtype=object)


def polygons_in_degrees(cells: pa.Array, crs: str | None) -> Array:
    shapes = parse_shapes(cells)
    polygons, convert = shapes[are_polygons(shapes)], to_degrees(crs)
    return np.asarray(
        shapely.transform(polygons, convert, interleaved=False) if convert else polygons
    )
