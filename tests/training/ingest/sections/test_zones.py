"""Sections keyed by other polygons than the regions."""

import geopandas
import numpy as np
import pytest
import shapely

from eupas.training.ingest import limits
from eupas.training.ingest.spatial.coverage import coverage
from eupas.training.ingest.spatial.grid import Grid
from tests.training.ingest.town import (
    IDS,
    SIDE,
    SOUTH,
    WEST,
    geojson,
    lat,
    lines,
    lon,
    notes,
    parts,
    refused,
)

ZONES = 'zones = { path = "z.geojson", id = "zone" }\n'
KEYED = f'path = "z.csv"\nplace = "zone"\n{ZONES}'
SHARES = np.array([[2, 1, 0, 0], [0, 1, 2, 0], [0, 0, 0, 1.5], [0, 0, 0, 0]]) / 3
"""Of each strip in each column of regions. Half of c, and all of d, is east of the town."""


def close(values):
    return pytest.approx(np.asarray(values, float), rel=1e-3, nan_ok=True)


def by_column(values):
    return close(np.tile(values, 3))


@pytest.fixture
def strips(town):
    edges = WEST + SIDE * np.array([0, 1.5, 3, 5, 6])
    shapes = shapely.box(edges[:-1], SOUTH, edges[1:], SOUTH + 3 * SIDE)
    town.write("z.geojson", geojson(zip(({"zone": z} for z in "abcd"), shapes, strict=True)))
    town.write("z.csv", "zone,n,age,side\na,90,20,W\nb,180,40,E\nc,60,50,E\nd,70,60,X\n")
    return town


def test_totals_are_kept_and_values_averaged(strips):
    city = strips.city(f'[attributes.a]\n{KEYED}totals = "n"\nvalues = "age"')
    assert city.attributes["n"] == by_column([20, 30, 40, 10])
    assert city.attributes["age"] == by_column([20, 30, 40, 50])
    assert parts(city, "a") == (3, 0, 1)
    assert "100 of the total of 400 (25.0%) fell outside" in notes(city, "a")


@pytest.mark.parametrize(
    ("keys", "values"),
    [
        ('count = "n"', [20, 30, 40, 10]),
        ('value = "n"\nadds_up = true', [20, 30, 40, 10]),
        ('value = "n"', [90, 135, 180, 60]),
        ("", np.ones(4) @ SHARES / 3),
    ],
)
def test_a_target(strips, keys, values):
    assert strips.city(f"[targets.y]\n{KEYED}{keys}").targets["y"] == by_column(values)


@pytest.mark.parametrize("row", ["", "b,,\n", "b,-666666666,-666666666\n"])
def test_a_total_that_lacks_a_zone_is_unknown(strips, row):
    strips.write("z.csv", f"zone,n,age\na,90,20\n{row}c,60,50\n")
    city = strips.city(f'[attributes.a]\n{KEYED}totals = "n"\nvalues = "age"')
    assert city.attributes["n"] == by_column([20, np.nan, np.nan, 10])
    assert city.attributes["age"][[0, 2, 3]] == close([20, np.nan, 50])
    assert "their other parts hold 30" in notes(city, "a")


def test_a_sliver_of_a_zone_says_nothing_of_a_region(strips):
    shape = shapely.box(WEST, SOUTH, WEST + 1.001 * SIDE, SOUTH + 3 * SIDE)
    strips.write("z.geojson", geojson([({"zone": "a"}, shape)]))
    city = strips.city(f'[attributes.a]\n{KEYED}values = "age"')
    assert city.attributes["age"] == by_column([20, np.nan, np.nan, np.nan])


def test_tables_and_districts(strips):
    table = f'[tables.t]\n{KEYED}category = "side"\ncount = "n"\n'
    city = strips.city(f'{table}[districts]\n{KEYED}label = "side"')
    assert city.tables["t"].categories == ("E", "W")
    assert city.tables["t"].counts[:4] == close([[0, 20], [20, 10], [40, 0], [10, 0]])
    assert [city.districts[i] for i in (0, 2, 3)] == ["W", "E", "E"]


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("o,d,n\na,b,9\nc,a,6\na,d,5\n", 'origin = "o"\ndestination = "d"\ncount = "n"'),
        (",a,b,d\na,0,9,5\nc,6,0,0\n", 'matrix = { rows = "origins" }'),
    ],
)
def test_trips_are_shared_at_both_ends(strips, text, keys):
    strips.write("t.csv", text)
    city = strips.city(f'[trips]\npath = "t.csv"\n{ZONES}{keys}')
    shares = np.tile(SHARES, 3) / 3
    expected = 9 * np.outer(shares[0], shares[1]) + 6 * np.outer(shares[2], shares[0])
    assert city.trips.toarray() == close(expected)
    assert "8.00 of the total of 20 (40.0%) fell outside" in notes(city, "trips")


def test_an_end_that_is_a_point_stays_where_it_is(strips, monkeypatch):
    strips.write("t.csv", lines("lon,lat,d", [(lon(7), lat(7), "a")]))
    ends = 'origin = { lon = "lon", lat = "lat" }\ndestination = "d"'
    section = f'[trips]\npath = "t.csv"\n{ZONES}{ends}'
    trips = strips.city(section).trips
    assert trips.toarray()[6] == by_column(SHARES[0] / 3) and trips.sum() == pytest.approx(1)
    monkeypatch.setattr(limits, "MAX_SHARED_CELLS", 3)
    with refused("trips: Sharing these `zones`.*larger regions"):
        strips.city(section)


@pytest.mark.parametrize("seed", range(3))
def test_coverage_is_the_area_of_each_intersection(seed):
    rng = np.random.default_rng(seed)
    discs = shapely.buffer(shapely.points(rng.normal(0, 3, (3, 9, 2))), rng.uniform(0.1, 5, (3, 9)))
    shapes = np.append((discs[0] | discs[1]) - discs[2], shapely.box(-2, 1, 3, 4))
    cells = np.mgrid[-20:20, -20:20].reshape(2, -1)
    expected = shapely.area(shapes[:, None] & shapely.box(*cells, *cells + 1)).reshape(-1, 40, 40)
    (owners, columns, rows), areas = coverage(shapes)
    found = np.zeros_like(expected)
    found[owners, columns + 20, rows + 20] = areas
    np.testing.assert_allclose(found, expected, atol=1e-9)


def test_a_grid_is_given_what_its_polygons_would_be(strips, monkeypatch):
    section = f'[attributes.a]\n{KEYED}totals = "n"\nvalues = "age"'
    quick = strips.city(section, 'path = "areas.geojson"\ngrid = 300')
    monkeypatch.setattr(Grid, "window", lambda grid: None)
    plain = strips.city(section, 'path = "areas.geojson"\ngrid = 300')
    for name, values in plain.attributes.items():
        np.testing.assert_allclose(quick.attributes[name], values, rtol=2e-3)
    assert parts(quick, "a") == parts(plain, "a") == (3, 0, 1)


def test_a_history_is_shared_as_its_total_is(strips):
    rows = [
        (z, f"2020-0{m}", n * m) for z, n in zip("abc", (9, 18, 6), strict=True) for m in (1, 2, 3)
    ]
    strips.write("z.csv", lines("zone,month,n", rows))
    city = strips.city(f'[targets.y]\n{KEYED}count = "n"\ntime = "month"')
    assert city.histories["y"].counts.toarray() == close(np.outer([2, 3, 4, 1] * 3, [1, 2, 3]))


@pytest.mark.parametrize("seed", range(3))
def test_shares_are_those_of_an_overlay_in_an_equal_area_projection(town, seed):
    rng = np.random.default_rng(seed)
    seeds = shapely.multipoints((WEST, SOUTH) + SIDE * rng.uniform(0, 4, (30, 2)))
    frame = shapely.box(WEST - SIDE, SOUTH - SIDE, WEST + 5 * SIDE, SOUTH + 5 * SIDE)
    shapes = shapely.get_parts(shapely.voronoi_polygons(seeds, extend_to=frame)) & frame
    zones = geopandas.GeoDataFrame({"n": rng.integers(999, size=30)}, geometry=shapes, crs=4326)
    town.write("z.geojson", geojson(({"zone": i}, shape) for i, shape in enumerate(shapes)))
    town.write("z.csv", lines("zone,n", enumerate(zones["n"])))
    city = town.city(f'[attributes.a]\n{KEYED}totals = "n"')
    zones = zones.set_geometry(zones.segmentize(1e-3)).to_crs(6933)
    regions = geopandas.read_file(town.folder / "areas.geojson").to_crs(6933)
    pieces = regions.rename(columns={"area": "id"}).overlay(zones.assign(whole=zones.area))
    expected = (pieces["n"] * pieces.area / pieces["whole"]).groupby(pieces["id"]).sum()
    assert city.attributes["n"] == pytest.approx(expected[list(IDS)].to_numpy(), rel=1e-5)
