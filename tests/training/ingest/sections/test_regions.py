import json

import h3
import numpy as np
import pytest
import shapely

from eupas.model.errors import EupasError
from eupas.training.ingest import limits
from tests.training.ingest.town import (
    IDS,
    SOUTH,
    WEST,
    geojson,
    lat,
    lines,
    lon,
    parts,
    per_region,
    refused,
    square,
)

LAYER = 'path = "a.geojson"\nid = "area"'
TABLE = 'path = "a.csv"\nid = "area"'


def layer(town, *more):
    town.write("a.geojson", geojson([*more, *(({"area": i}, square(i)) for i in IDS)]))
    return town.build(regions=LAYER)


@pytest.mark.parametrize("region_id", ["..", "x" * 1_001], ids=["dots", "long"])
def test_an_id_that_no_address_can_hold_is_refused(town, region_id):
    with pytest.raises(EupasError, match="cannot be a region's id"):
        layer(town, ({"area": region_id}, square(30)))


def test_faulty_shapes_are_mended_and_named(town):
    bow_tie = shapely.Polygon([(-88, 41), (-87.9, 41.1), (-87.9, 41), (-88, 41.1)])
    mixed = shapely.GeometryCollection([square(30), shapely.Point(-87, 41)])
    city = layer(
        town,
        ({"area": 20}, bow_tie),
        ({"area": 1}, square(21)),
        ({"area": 30}, mixed),
        ({"area": 40}, None),
    )
    assert city.ids == (*map(str, IDS), "20", "30")
    assert (city.report["repaired"], city.report["merged"]) == (["20"], ["1"])
    assert city.report["isolated"] == ["20", "30"]
    assert city.report["empty"] == list(city.ids[2:])
    assert "40" in city.report["notes"][0]
    assert shapely.is_valid(city.geography.shapes).all()
    assert city.geography.shapes[city.row("20")].area == pytest.approx(0.005)


@pytest.mark.filterwarnings("error")
def test_an_unclosed_ring_is_named(town):
    areas = json.loads(geojson(({"area": i}, square(i)) for i in IDS))
    areas["features"][3]["geometry"]["coordinates"][0].pop()
    town.write("a.geojson", json.dumps(areas))
    city = town.build(regions=LAYER)
    assert city.report["repaired"] == ["4"]
    assert city.geography.shapes[3].equals(square(4))


@pytest.mark.parametrize("key", ['id = "area"', "h3 = 7"])
def test_a_city_across_the_antimeridian(town, key):
    edges = (179.945 + 0.01 * np.arange(13) + 180) % 360 - 180
    boxes = shapely.box(edges[:-1], -16.8, edges[1:], -16.7)
    town.write("a.geojson", geojson(({"area": i}, box) for i, box in enumerate(boxes)))
    points = [("bar", x, -16.75) for x in (179.946, 179.999, -179.999, 0)]
    ends = 'origin = { lon = "lon", lat = "lat" }\ndestination = { lon = "lon", lat = "lat" }'
    city = town.places(
        lines("kind,lon,lat", points),
        regions=f'path = "a.geojson"\n{key}',
        trips=f'path = "p.csv"\n{ends}',
    )
    assert parts(city, "pois") == (3, 0, 1)
    assert city.geography.areas == pytest.approx(city.geography.areas[0], rel=0.01)
    assert city.report["isolated"] == city.report["repaired"] == []


def test_a_list_keeps_decimal_ids_and_drops_footnotes(town):
    ids = [f"{i}.{part}" for i in range(1, 7) for part in ("00", "10")]
    town.write("a.csv", "\n".join(["area", *ids, "", "Notes", "Counts are rounded, up, or down"]))
    city = town.places("area,kind\n1.1,bar\n2.0,bar\n", 'place = "area"', regions=TABLE)
    assert (city.ids, per_region(city)) == (tuple(ids), {"1.10": 1, "2.00": 1})


def test_a_shared_border_needs_no_shared_vertices(town):
    beside = shapely.box(WEST - 0.01, SOUTH + 0.001, WEST - 1e-7, SOUTH + 0.002)
    city = layer(town, ({"area": 13}, beside))
    assert [0, 12] in city.geography.borders.T.tolist()


def test_a_plain_list_keeps_ids_apart_that_only_look_alike(town):
    town.write("a.csv", "\n".join(["area", "08", *(f"{i}.0" for i in IDS), "Total"]))
    city = town.build(regions=TABLE)
    assert city.ids == (*map(str, range(1, 8)), "08", *map(str, range(8, 13)))
    assert city.geography is None
    with refused("regions have no polygons"):
        town.places(f"kind,lon,lat\nbar,{lon(1)},{lat(1)}", regions=TABLE)


def test_wkt_with_no_crs_asks_for_one(town):
    metres = [(i, shapely.box(i * 1e3 + 4e5, 46e5, i * 1e3 + 401e3, 4601e3).wkt) for i in IDS]
    town.write("a.csv", lines("area,shape", metres, ";"))
    with refused("Add `crs`"):
        town.build(regions=TABLE)
    city = town.build(regions=f'{TABLE}\ngeometry = "shape"\ncrs = "EPSG:32616"')
    assert city.geography.areas == pytest.approx(1, abs=0.01)


def test_hexagons_cover_the_boundary(town):
    corners = shapely.get_coordinates([square(i) for i in IDS])
    cells = [h3.latlng_to_cell(y, x, 9) for x, y in corners]
    town.write("trips.csv", lines("from,to", zip(cells, reversed(cells), strict=True)))
    text = lines("kind,lon,lat", [("bar", x, y) for x, y in corners])
    city = town.places(text, regions='path = "areas.geojson"\nh3 = 9')
    assert parts(city, "pois") == parts(city, "trips") == (len(corners), 0, 0)
    assert np.array_equal(city.tables["pois"].counts[:, 0], city.trips.sum(axis=1))
    assert city.report["isolated"] == []


def test_the_number_of_regions_is_limited(town, monkeypatch):
    with refused("limit of 250,000. Choose an `h3` resolution below 15"):
        town.build(regions='path = "areas.geojson"\nh3 = 15')
    with refused("at least 10 regions, and this has 2"):
        town.build(regions='path = "areas.geojson"\nid = "area"\nwhere = { area = [1, 2] }')
    monkeypatch.setattr(limits, "MAX_REGIONS", 11)
    with refused("limit of 11"):
        town.build()
