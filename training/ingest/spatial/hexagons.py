"""H3 cells as regions."""

import h3
import numpy as np
import shapely
from pyproj import Geod

from eupas.model.arrays import Array

from ..limits import check_regions
from .shapes import cut_at_antimeridian


def hexagons(boundary: Array, resolution: int) -> tuple[tuple[str, ...], Array]:
    """Every cell that overlaps the boundary, so that no point within it is left outside."""
    area = shapely.orient_polygons(shapely.union_all(boundary))
    square_metres = Geod(ellps="WGS84").geometry_area_perimeter(area)[0]
    remedy = f"Choose an `h3` resolution below {resolution}, or a smaller boundary."
    # No cell is a quarter larger than the average, so this is a floor that costs nothing.
    check_regions(square_metres / h3.average_hexagon_area(resolution, "m^2") / 1.25, remedy)
    cells = h3.h3shape_to_cells_experimental(h3.geo_to_h3shape(area), resolution, "overlap")
    ids = tuple(sorted(set(cells)))
    check_regions(len(ids), remedy)
    rings = [h3.cell_to_boundary(cell) for cell in ids]
    owners = np.repeat(np.arange(len(ids)), [len(ring) for ring in rings])
    lon_lat = np.array([vertex for ring in rings for vertex in ring])[:, ::-1]
    return ids, cut_at_antimeridian(shapely.polygons(shapely.linearrings(lon_lat, indices=owners)))
