"""Trips, tables, targets and districts, and the city.toml that names them."""

import json

import numpy as np
import pytest
import shapely

from eupas.model.storage.city import save_city
from eupas.training.ingest import limits
from eupas.training.ingest.build import build_city
from eupas.training.ingest.config import load_spec
from eupas.training.ingest.readers import delimited
from eupas.training.ingest.sections import tables
from tests.training.ingest.town import (
    BY_POINT,
    IDS,
    geojson,
    lat,
    lines,
    lon,
    notes,
    parts,
    refused,
    square,
)

EVENTS = 'path = "y.csv"\nplace = "area"\n'
VALUES = EVENTS + 'value = "v"\n'


def test_a_trip_needs_both_ends(town):
    town.write("trips.csv", "from,to,n\n1,2,2.5\n1,2,1\n3,3,4\n1,,1\n99,,1\n1,99,1\n1,2,\n")
    city = town.build(trips='path = "trips.csv"\norigin = "from"\ndestination = "to"\ncount = "n"')
    assert dict(city.trips.todok().items()) == {(0, 1): 3.5, (2, 2): 4}
    assert parts(city, "trips") == (3, 3, 1)
    assert city.report["inputs"]["trips"]["unmatched"] == [{"value": "99", "rows": 2}]


@pytest.mark.parametrize("rows", ["origins", "destinations"])
@pytest.mark.parametrize("corner", ["", "from/to"])
def test_a_wide_matrix(town, rows, corner):
    body = "2,1,0,5,6\n1,3,,7,10\n3,2,4,1,7\nTotal,6,4,13,23\n"
    town.write("m.csv", f"Trips in 2024\n\n{corner},1,Área B,99,Total\n{body}")
    city = town.build(trips=f'path = "m.csv"\nmatrix = {{ rows = "{rows}" }}')
    written = (city.trips if rows == "origins" else city.trips.T).toarray()
    assert written[:3, :2].tolist() == [[3, 0], [1, 0], [2, 4]]
    assert parts(city, "trips") == (5, 1, 3)


def test_spellings_of_a_category_are_one(town):
    city = town.places("area,kind\n1,Bar\n1,BAR \n2,Bar\n2,\n2,10\n2,9.0\n", 'place = "area"')
    assert city.tables["pois"].categories == ("9", "10", "(blank)", "Bar")
    assert city.tables["pois"].counts.sum(axis=0).tolist() == [1, 1, 1, 3]


@pytest.mark.parametrize("total", ["Total", "All"])
def test_a_subtotal_is_not_taken_for_a_category(town, total):
    with refused(f"'{total}' adds up the others"):
        town.places(f"area,kind,n\n1,bar,2\n1,inn,3\n1,{total},5\n", 'place = "area"\ncount = "n"')


def test_the_number_of_categories_is_limited(town):
    rows = [(1, f"shop {i}") for i in range(limits.MAX_CATEGORIES + 1)]
    with refused("'kind' has more categories than the limit of 20,000"):
        town.places(lines("area,kind", rows), 'place = "area"')


def test_all_tables_share_the_limit_on_cells(town, monkeypatch):
    monkeypatch.setattr(tables, "MAX_TABLE_CELLS", 3 * len(IDS))
    table = 'path = "pois.csv"\nplace = "area"\ncategory = "kind"'
    assert town.build(pois=table).tables["pois"].counts.shape == (12, 2)
    with refused("more: 'kind' has more categories than the limit of 1 "):
        town.build(pois=f"{table}\n[tables.more]\n{table}")


@pytest.mark.parametrize("key", ["value", "count"])
def test_a_withheld_figure_is_unknown_and_not_zero(town, key):
    marks = ["250,000+", "2,500-", "(X)", "<5", "", "-666666666", "-999"]
    town.write("a.csv", lines("area", [(i,) for i in range(1, 18)]))
    town.write("y.csv", lines("area,v", enumerate([*range(10), *marks], 1), ";"))
    city = town.build(regions='path = "a.csv"\nid = "area"', target=f'{EVENTS}{key} = "v"')
    np.testing.assert_equal(city.targets["y"], [*range(10), *[np.nan] * 7])
    assert parts(city, "y") == (10, 7, 0)


def test_footnotes_with_commas_do_not_stop_a_build(town):
    footnotes = "".join(f"{i}. Rounded, to 100, and revised\n" for i in range(1, 6))
    town.write("y.csv", lines("area,v", [(i, i) for i in IDS]) + footnotes)
    city = town.build(target=VALUES)
    assert (city.targets["y"].tolist(), parts(city, "y")) == ([*IDS], (12, 5, 0))


def test_a_value_may_be_a_rate_negative_or_unknown(town):
    rows = [(i, (i - 5) / 4) for i in range(1, 11)] + [(11, "<5"), (1, -1)]
    town.write("y.csv", lines("area,v", rows))
    city = town.build(target=VALUES)
    np.testing.assert_equal(city.targets["y"], [*(np.arange(-4, 6) / 4), np.nan, np.nan])
    assert parts(city, "y") == (11, 1, 0)


@pytest.mark.parametrize("covers", [[*range(1, 10), "área j"], "{ area = { to = 10 } }"])
def test_an_uncovered_region_is_unknown_and_a_covered_one_zero(town, covers):
    town.write("y.csv", "area\n1\n1\n2\n12\n")
    assert town.build(target=EVENTS).targets["y"].tolist() == [2, 1, *[0] * 9, 1]
    city = town.build(target=f"{EVENTS}covers = {covers}")
    np.testing.assert_equal(city.targets["y"], [2, 1, *[0] * 8, np.nan, np.nan])
    assert parts(city, "y") == (3, 0, 1)


@pytest.mark.parametrize(
    ("rows", "keys", "message"),
    [
        ([(1, 5), (2, 6)], VALUES, "known for 2 regions"),
        ([(i, 5) for i in IDS], VALUES, "no variation"),
        ([(1, 5), (1, 6)], VALUES, "region '1' has both 5 and 6"),
        ([(1, "high")], VALUES, "no readable number in column 'v', such as 'high'"),
        ([(1, 5)], EVENTS + 'covers = ["Área Z"]', "Unknown region.*Área Z.*Did you mean"),
    ],
)
def test_a_target_that_cannot_be_learnt(town, rows, keys, message):
    town.write("y.csv", lines("area,v", rows))
    with refused(message):
        town.build(target=keys)


def test_districts_from_a_table(town):
    town.write("d.csv", "area,side\n1,West\n2,west\n2,West\n2,East\n3,\n4,East\n")
    city = town.build(districts='path = "d.csv"\nplace = "area"\nlabel = "side"')
    assert city.districts[:5] == ("West", "West", None, "East", None)
    assert "given the commonest: 2" in notes(city, "districts")


def test_districts_from_their_own_polygons(town):
    drawn = {"South": square(1) | square(4) | square(2), "North": square(12), "Far": square(40)}
    town.write(
        "d.geojson", geojson(({"side": k}, shapely.buffer(v, 1e-3)) for k, v in drawn.items())
    )
    city = town.build(districts='path = "d.geojson"\nlabel = "side"')
    assert city.districts == ("South", "South", None, "South", *[None] * 7, "North")
    assert parts(city, "districts") == (2, 0, 1)


def test_the_order_of_rows_does_not_change_the_city(town, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 2_000)
    rng = np.random.default_rng(0)
    kinds = ["bar", "Bar", "BAR", "café", "", "6", "6.0"]
    rows = [
        (a, b, lon(a), lat(a), rng.choice(kinds), rng.random() * 10.0 ** rng.integers(-4, 8))
        for a, b in rng.integers(1, 16, (500, 2))
    ]
    common = 'path = "all.csv"\ncount = "n"\n'
    digests = set()
    for _ in range(3):
        rng.shuffle(rows)
        town.write("all.csv", lines("from,to,lon,lat,kind,n", rows))
        city = town.build(
            trips=common + 'origin = { lon = "lon", lat = "lat" }\ndestination = "to"',
            pois=f'{common}{BY_POINT}\ncategory = "kind"',
            target=common + 'place = "to"\nwhere.kind = ["bar", "pub"]',
        )
        digests.add(save_city(city, town.folder / "city"))
    assert len(digests) == 1
    assert city.trips.sum() == pytest.approx(sum(r[5] for r in rows if max(r[:2]) <= 12), rel=1e-12)
    assert str(town.folder) not in json.dumps(city.report)


def test_progress_only_rises(town, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 20_000)
    town.write("trips.csv", "from,to\n" + "1,2\n" * 50_000)
    shares = []
    build_city(load_spec(town.spec()), shares.append)
    assert shares == sorted(shares) and len(set(shares)) > 5 and shares[-1] == 1


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("origin", "orign", r"\[trips\] Unknown key 'orign'. Did you mean 'origin'"),
        ("[tables.", "[table.", "Unknown key 'table'. Did you mean 'tables'"),
        ("[tables.pois]", "[tables]", r"like \[tables.NAME\]"),
        ('"pois.csv"', '""', r"\[tables.pois.path.0\] This is blank"),
        ('path = "pois.csv"', "", "`path` is missing"),
        ('place = "area"', "", "Give `place`"),
        ('"kind"', '"knid"', "pois: pois.csv has no column 'knid'. Did you mean 'kind'"),
        ('place = "area"', 'place = { lng = "a", lat = "b" }', "Did you mean 'lon'"),
        ('place = "area"', 'place = { lat = "b" }', "Give a column of ids"),
        ('place = "area"', 'place = { x = "a", y = "b", crs = "UTM" }', "not a known CRS"),
        ('"kind"', '"kind"\nencoding = "ansii"', "not an encoding"),
        ('"kind"', '"kind"\nwhere.a = { from = "May" }', "Write a date like"),
        ('"kind"', '"kind"\nwhere.a = { from = 2024-01-01, to = 2023-01-01 }', "comes after"),
        ("tables.pois", "tables.trips", "Two inputs are named 'trips'"),
        ('"kind"', '""', "category. This is blank"),
        ('"kind"', "kind", "not valid TOML.*line"),
    ],
)
def test_a_fault_in_the_spec_names_its_remedy(town, old, new, message):
    path = town.spec()
    town.write(path.name, path.read_text().replace(old, new))
    with refused(message):
        build_city(load_spec(path))
