import gzip

import pytest
import shapely

from tests import needs
from tests.training.ingest.town import lat, lon, parts, refused, square


def tags(**pairs):
    return "".join(f'<tag k="{k.replace("_", ":")}" v="{v}"/>' for k, v in pairs.items())


def node(number, region, **pairs):
    return f'<node id="{number}" lon="{lon(region)}" lat="{lat(region)}">{tags(**pairs)}</node>'


def corners(region):
    ring = square(region).buffer(-0.001).exterior.coords[:4]
    return [f'<node id="{region}0{i}" lon="{x}" lat="{y}"/>' for i, (x, y) in enumerate(ring)]


def way(region, ends=(0, 1, 2, 3, 0), **pairs):
    refs = "".join(f'<nd ref="{region}0{i}"/>' for i in ends)
    return f'<way id="{region}">{refs}{tags(**pairs)}</way>'


NODES = [
    node(1, 1, amenity="cafe", shop="bakery", diet_vegan="yes"),
    node(2, 2, shop="bakery"),
    node(3, 2, highway="bus_stop"),
    *(corner for region in (3, 4, 5, 6, 7) for corner in corners(region)),
]
WAYS = [
    way(3, amenity="school", building="yes"),
    way(4),
    way(5, (0, 1), amenity="bench"),
    way(6, building="yes"),
    way(7, leisure="park"),
]
RELATION = (
    '<relation id="1"><member type="way" ref="4" role="outer"/>'
    f"{tags(type='multipolygon', amenity='hospital')}</relation>"
)
PLACES = {
    ("1", "amenity=cafe"),
    ("2", "shop=bakery"),
    ("3", "amenity=school"),
    ("4", "amenity=hospital"),
    ("5", "amenity=bench"),
    ("7", "leisure=park"),
}


def extract(*objects):
    return '<?xml version="1.0"?>\n<osm version="0.6">\n' + "\n".join(objects) + "\n</osm>"


TOWN = extract(*NODES, *WAYS, RELATION)


def places(town, content, keys="", name="town.osm"):
    town.write(name, content)
    city = town.build(pois=f'path = "{name}"\n{keys}')
    table = city.tables["pois"]
    assert table.counts.max() == 1
    return {
        (city.ids[r], table.categories[c]) for r, c in zip(*table.counts.nonzero(), strict=True)
    }


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("town.osm", TOWN),
        ("town.osm.gz", gzip.compress(TOWN.encode())),
        ("unsorted.osm", extract(*NODES[::-1], *WAYS[::-1], RELATION)),
        ("overpass.osm", extract(*NODES[:3], *WAYS[2:], WAYS[0], RELATION, WAYS[1], *NODES[3:])),
    ],
    ids=["plain", "gzipped", "unsorted", "corners last"],
)
def test_each_place_counts_once_whatever_its_shape(town, name, content):
    assert places(town, content, name=name) == PLACES


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ('category = "shop"', {("1", "bakery"), ("2", "bakery")}),
        ('where.amenity = { not = "bench" }', PLACES - {("5", "amenity=bench")}),
        ('where."diet:vegan" = "yes"', {("1", "amenity=cafe")}),
        ('category = "highway"', {("2", "bus_stop")}),
        ('where.building = "yes"', {("3", "amenity=school"), ("6", "building=yes")}),
        (
            'where.osm_id = ["way/3", "relation/1"]',
            {("3", "amenity=school"), ("4", "amenity=hospital")},
        ),
    ],
)
def test_any_tag_is_a_column(town, keys, expected):
    assert places(town, TOWN, keys) == expected


def test_overpass_may_give_an_area_by_its_middle_or_bounds(town):
    west, south, east, north = square(4).bounds
    bounds = f'<bounds minlon="{west}" minlat="{south}" maxlon="{east}" maxlat="{north}"/>'
    school = f'<way id="1"><center lon="{lon(3)}" lat="{lat(3)}"/>{tags(amenity="school")}</way>'
    hospital = f'<relation id="1">{bounds}{tags(amenity="hospital")}</relation>'
    found = places(town, extract(*NODES[:2], school, hospital, NODES[0]))
    assert found == {place for place in PLACES if place[0] < "5"}


def test_an_extract_that_was_cut_short_is_refused(town):
    whole = needs.shared("samples/other/Helsinki.osm.pbf").read_bytes()
    for name, content in (("a.osm.pbf", whole[:-5000]), ("a.osm", TOWN[:-200])):
        with refused(f"Cannot read {name}"):
            places(town, content, name=name)


def test_helsinki_has_what_osmium_counts(town):
    town.write(
        "a.csv",
        "id,wkt\n"
        + "".join(
            f'{i},"{shapely.box(24.8 + i / 50, 60, 24.82 + i / 50, 61)}"\n' for i in range(12)
        ),
    )
    city = town.guessed(needs.shared("samples/other/Helsinki.osm.pbf"), "a.csv")
    table = city.tables["pois"]
    chosen = [category.startswith(("amenity=", "shop=")) for category in table.categories]
    assert (table.counts[:, chosen].sum(), parts(city, "pois")[1:]) == (1_602, (0, 0))
    assert "CHECK" not in (town.folder / "city.toml").read_text().partition("[tables.pois]")[2]
