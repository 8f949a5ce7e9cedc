import numpy as np
import pandas
import pytest
import shapely
from pyproj import Transformer

from eupas.training.ingest.parsing.ids import RegionIndex
from eupas.training.ingest.spatial.locator import Locator
from eupas.training.ingest.tally import MISSING, OUTSIDE
from tests.training.ingest.town import (
    IDS,
    SIDE,
    geojson,
    lat,
    lines,
    lon,
    notes,
    parts,
    per_region,
    refused,
    square,
)

FEET = Transformer.from_crs(4326, 3435, always_xy=True).transform(lon(6), lat(6))
AS_CELL = 'place = { geometry = "at" }'


def points(*rows):
    return lines("kind,lon,lat", [("bar", *row) for row in rows])


def test_unusable_coordinates_are_missing_and_far_ones_outside(town):
    unusable = [("", ""), (0, 0), (-201, 41.8), (lon(1), "N/A"), ("inf", "nan"), (lon(1), "north")]
    city = town.places(points((lon(1), lat(1)), (-80, 40), (0, 51.5), *unusable))
    assert parts(city, "pois") == (1, 6, 2)
    assert "no readable number in column 'lat', such as 'north'" in notes(city, "pois")


def test_swapped_coordinates_are_refused_even_in_one_file_of_many(town):
    town.write("m/1.csv", points(*[(lon(1), lat(1))] * 5))
    town.write("m/2.csv", points((lat(1), lon(1))))
    with refused("swapped in 'lon' and 'lat' of 2.csv"):
        town.places(None, name="m/*.csv")


def test_projected_coordinates(town):
    with refused("look projected.*`crs`"):
        town.places(points(FEET))
    place = 'place = { x = "lon", y = "lat", crs = "EPSG:3435" }'
    assert per_region(town.places(points(FEET), place)) == {"6": 1}
    with refused("swapped"):
        town.places(points(FEET[::-1]), place)
    with refused("outside the regions. Check the `crs`"):
        town.places(points(FEET), place.replace("3435", "2263"))


@pytest.mark.parametrize(
    "cell",
    [
        f"POINT ({lon(6)} {lat(6)})",
        f"SRID=4326;point z({lon(6)} {lat(6)} 3)",
        f"({lat(6)}, {lon(6)})",
        f"({lon(6)}, {lat(6)})",
        f"{lat(6)},{lon(6)}",
        f"({lat(6)}; {lon(6)})".replace(".", ","),
        f"12 Main St\nChicago, IL 60601\n({lat(6)}, {lon(6)})",
        square(6).wkt,
        square(6).centroid.wkb_hex,
        shapely.to_geojson(square(6).centroid),
    ],
)
def test_geometry_cells(town, cell):
    frame = pandas.DataFrame({"kind": "bar", "at": [cell, "", "POINT EMPTY", "(0, 0)"]})
    city = town.places(frame.to_csv(index=False), AS_CELL)
    assert (per_region(city), parts(city, "pois")) == ({"6": 1}, (1, 3, 0))


def test_a_pair_is_not_guessed_where_both_orders_fit(town):
    cairo = [({"area": i}, shapely.box(30 + i / 8, 30, 30.125 + i / 8, 32)) for i in IDS]
    town.write("cairo.geojson", geojson(cairo))
    regions, text = 'path = "cairo.geojson"\nid = "area"', 'kind,at\nbar,"(30.2, 31.3)"\n'
    with refused("`order"):
        town.places(text, AS_CELL, regions=regions)
    ordered = AS_CELL.replace(" }", ', order = "lat,lon" }')
    assert per_region(town.places(text, ordered, regions=regions)) == {"10": 1}


def test_a_point_on_a_border_or_in_an_overlap_is_counted_once(town):
    enclave = square(6).centroid.buffer(SIDE / 8)
    areas = [({"area": i}, square(i)) for i in IDS] + [({"area": 13}, enclave)]
    text = points(square(1).bounds[2:], (lon(6), lat(6)))
    for order in (areas, areas[::-1]):
        town.write("a.geojson", geojson(order))
        city = town.places(text, regions='path = "a.geojson"\nid = "area"')
        assert per_region(city) == {"1": 1, "13": 1}


@pytest.mark.parametrize("seed", range(4))
def test_the_raster_gives_the_exact_answer(seed):
    rng = np.random.default_rng(seed)
    triangles = shapely.polygons(rng.random((12, 3, 2)))
    specks = shapely.buffer(shapely.points(rng.random((12, 2))), 1e-5)
    holed = shapely.box(0.2, 0.2, 0.8, 0.8) - shapely.box(0.3, 0.3, 0.7, 0.3001)
    shapes = np.array([*triangles, *specks, holed])
    on_borders = shapely.get_coordinates(shapely.segmentize(shapes, 0.01))
    near = on_borders + rng.normal(0, 3e-4, on_borders.shape)
    x, y = np.vstack([rng.uniform(-0.1, 1.1, (20_000, 2)), on_borders, near, [[np.nan, np.inf]]]).T
    inside = shapely.intersects_xy(shapes[:, None], x, y)
    smallest = np.where(inside, shapely.area(shapes)[:, None], np.inf).argmin(axis=0)
    assert np.array_equal(Locator(shapes).locate(x, y), np.where(inside.any(axis=0), smallest, -1))


@pytest.mark.parametrize(
    ("cell", "region"),
    [
        *[(cell, "8") for cell in ("8", "8.0", "08", "8,0", "o'hare", "OHARE", "O\u2019Hare")],
        *[(cell, "06075010100") for cell in ("6075010100", "6.0750101e+09", "6,075,010,100")],
        ("1400000US06075010100", "06075010100"),
        ("PENON", "06075010100"),
        ("9", "9"),
        ("09", "09"),
        ("9.0", "9"),
        ("NA", "NA"),
        ("009", OUTSIDE),
        ("Twin", OUTSIDE),
        ("77", OUTSIDE),
        ("11-2", OUTSIDE),
        ("", MISSING),
        ("null", MISSING),
    ],
)
def test_spellings_of_an_id_are_one_region_unless_that_merges_two(cell, region):
    ids = ["8", "06075010100", "9", "09", "NA", "1-12"]
    row = RegionIndex(ids, ["O'Hare", "Peñón", "Twin", "Twin", "77", ""]).find(cell)
    assert (ids[row] if row >= 0 else row) == region


def test_ids_in_typed_columns(town):
    frame = pandas.DataFrame({"kind": [6.0, 6.0, None], "area": [8.0, None, 8.0]})
    city = town.places(frame.to_parquet(), 'place = "area"', "p.parquet")
    assert (per_region(city), parts(city, "pois")) == ({"8": 2}, (2, 1, 0))
    assert city.tables["pois"].categories == ("6", "(blank)")


def test_ids_of_something_else_are_refused_with_examples(town):
    with refused("'area', such as 'S1', are not ids or names of the regions, such as '1'"):
        town.places("kind,area\nbar,S1\n", 'place = "area"')
