"""Square cells: where they lie, what they are called, and which holds a point."""

import numpy as np
import pytest
import shapely
from pyproj import Transformer

from eupas.training import geography, packed
from eupas.training.ingest.spatial import polygons
from eupas.training.ingest.spatial.grid import GridLocator, cut_into_squares
from eupas.training.ingest.spatial.locator import Locator
from tests.training.ingest.town import (
    BY_POINT,
    IDS,
    geojson,
    lat,
    lines,
    lon,
    parts,
    refused,
    square,
)


def disc(x, y, radius=0.02):
    return np.array([shapely.Point(x, y).buffer(radius)])


def test_cells_are_those_of_the_utm_zone_that_overlap_the_boundary():
    boundary = disc(-87.7, 41.8)
    grid = cut_into_squares(boundary, 152.4)
    to_utm = Transformer.from_crs(4326, 32616, always_xy=True).transform
    flat = shapely.transform(boundary[0], to_utm, interleaved=False)
    west, south, east, north = (np.array(flat.bounds) // 152.4).astype(int)
    assert grid.ids() == tuple(
        f"16-E{x}-N{y}"
        for x in range(west, east + 1)
        for y in range(south, north + 1)
        if flat.intersects(shapely.box(*152.4 * np.array([x, y, x + 1, y + 1])))
    )
    assert geography.measure(grid.shapes()).areas == pytest.approx(0.1524**2, rel=2e-3)


def test_a_cell_keeps_its_id_when_the_boundary_changes(town):
    def cells(regions):
        town.write("b.geojson", geojson(({}, square(i)) for i in regions))
        city = town.city("", 'path = "b.geojson"\ngrid = 400')
        return dict(zip(city.ids, city.geography.wkb, strict=True))

    assert list(cells(IDS).items()) == list(cells(IDS[::-1]).items())
    assert cells(IDS[5:]).items() < cells(IDS).items()


@pytest.mark.parametrize(
    ("x", "y", "side"),
    [(-87.7, 41.8, 300), (18.9, 69.6, 76.2), (32.6, 0, 500), (151, -33.9, 20_000), (180, -17, 400)],
)
def test_arithmetic_gives_what_the_polygons_give(x, y, side):
    rng, radius = np.random.default_rng(0), side / 15_000
    boundary = disc(x, y, radius)
    if x == 180:
        boundary = shapely.box([179.98, -180], -17.02, [180, -179.99], -17)
    grid = cut_into_squares(boundary, side)
    shapes = grid.shapes()
    on_edges = shapely.get_coordinates(shapely.segmentize(shapes, radius / 50))
    points = np.vstack([on_edges, rng.normal((x, y), radius, (5000, 2)), [[np.nan, 1], [0, 0]]])
    points[:, 0] = (points[:, 0] + 180) % 360 - 180
    found = GridLocator(grid, packed.pack(shapes)).locate(*points.T)
    assert np.array_equal(found, polygons.PolygonIndex(packed.pack(shapes)).locate(*points.T))
    measured = geography.measure(shapes).borders
    assert sorted(grid.borders().T.tolist()) == measured.T.tolist()


def test_polygons_too_many_to_keep_unpacked_give_the_same_city(town, monkeypatch):
    rng = np.random.default_rng(0)
    shapes = shapely.buffer(shapely.points(rng.random((300, 2)) / 10), rng.random(300) / 100)
    x, y = rng.random((2, 20_000)) / 10
    found, measured = Locator(shapes).locate(x, y), geography.measure(shapes)
    monkeypatch.setattr(polygons, "_KEPT_BYTES", 0)
    monkeypatch.setattr(packed, "CHUNK_BYTES", 5_000)
    monkeypatch.setattr(geography, "_PATCH_BYTES", 5_000)
    monkeypatch.setattr("eupas.training.ingest.readers.delimited.BLOCK_CHARACTERS", 500)
    assert np.array_equal(Locator(shapes).locate(x, y), found)
    assert np.array_equal(geography.measure(shapes).borders, measured.borders)
    rows = [(lon(i), lat(i), "bar") for i in IDS for _ in range(10 * i)]
    city = town.places(lines("lon,lat,kind", [*rows[:99], (1, 2, 3, 4), *rows[99:]]))
    assert city.tables["pois"].counts[:, 0].tolist() == [10 * i for i in IDS]
    assert parts(city, "pois") == (780, 1, 0)


def test_a_target_covers_the_cells_of_a_part(town):
    town.write("y.csv", lines("lon,lat", [(lon(i), lat(i)) for i in IDS]))
    target = f'[targets.y]\npath = "y.csv"\n{BY_POINT}\ncovers = {{ area = [1, 2] }}'
    city = town.city(target, 'path = "areas.geojson"\ngrid = 250')
    covered = shapely.intersects(city.geography.shapes, square(1) | square(2))
    assert np.array_equal(~np.isnan(city.targets["y"]), covered)
    assert parts(city, "y") == (2, 0, 10)


@pytest.mark.parametrize(
    ("shapes", "keys", "message"),
    [
        ([square(1)], "grid = 1", "limit of 250,000. Choose a `grid` of more than 1 metres"),
        ([square(1)], "grid = 5000", "at least 10 regions.*smaller cells"),
        ([square(1)], "grid = 0", "grid.*greater than"),
        ([square(1)], "grid = 250\nh3 = 8", "not both"),
        ([shapely.box(-120, 30, -70, 45)], "grid = 50000", "Use `h3`"),
        ([shapely.Point(1, 2)], "grid = 250", "`grid` needs a boundary"),
    ],
)
def test_a_grid_that_cannot_be_made(town, shapes, keys, message):
    town.write("b.geojson", geojson(({"n": 1}, shape) for shape in shapes))
    with refused(message):
        town.city("", f'path = "b.geojson"\n{keys}')
