"""Attributes, cities that lack other inputs, and targets that must stay out of the inputs."""

import numpy as np
import pytest

from eupas.model.storage.city import load_city, save_city
from eupas.training.ingest.report import Report
from tests.training.ingest.town import IDS, geojson, lines, notes, parts, refused, square

CENSUS = lines("area,people,age,poor", [(i, 100 * i, 30 + i / 2, i * i % 7) for i in IDS])
ATTRIBUTES = '[attributes.census]\npath = "c.csv"\nplace = "area"\n'
TARGET = '[targets.y]\npath = "c.csv"\nplace = "area"\nvalue = "poor"\n'


def test_regions_alone_are_a_city(town):
    save_city(town.city(""), town.folder / "city")
    city = load_city(town.folder / "city")
    assert (len(city), city.has_trips, city.tables) == (12, False, {})
    assert list(Report.model_validate(city.report).lines()) == ["12 regions"]


def test_a_missing_figure_is_never_a_number(town):
    marks = ["", "-666666666", "(X)", "N/A", "-9999", "<5"]
    rows = [(i, mark, i) for i, mark in enumerate(marks, 1)] + [
        (7, 0, -999),
        (8, 80, 8),
        (99, 1, 1),
    ]
    town.write("c.csv", lines("area,people,age", rows))
    city = town.city(f'{ATTRIBUTES}totals = ["people"]\nvalues = "age"')
    np.testing.assert_equal(city.attributes["people"], [*[np.nan] * 6, 0, 80, *[np.nan] * 4])
    np.testing.assert_equal(city.attributes["age"], [*range(1, 7), np.nan, 8, *[np.nan] * 4])
    assert parts(city, "census") == (8, 0, 1)
    assert "'(X)'" in notes(city, "census") and "age: Unknown in 5 of 12" in notes(city, "census")


def test_totals_add_up_the_rows_of_a_region_and_values_do_not(town):
    town.write("c.csv", CENSUS + "1,50,20,0\n")
    city = town.city(f'{ATTRIBUTES}totals = ["people"]')
    assert city.attributes["people"][0] == 150 and "1 regions have several" in notes(city, "census")
    with refused("census: .*region '1' has both 20 and 30.5 in column 'age'"):
        town.city(f'{ATTRIBUTES}values = ["age"]')


def test_a_column_of_two_sections_is_named_by_each(town):
    town.write("c.csv", CENSUS)
    other = ATTRIBUTES.replace("census", "old")
    city = town.city(f'{ATTRIBUTES}values = ["age", "poor"]\n{other}values = ["age"]')
    assert list(city.attributes) == ["census.age", "poor", "old.age"]


@pytest.mark.parametrize(
    "inputs",
    [
        f'{ATTRIBUTES}values = ["age", "poor"]',
        f'{ATTRIBUTES}totals = ["POOR"]\nwhere.area = {{ to = 3 }}',
        ATTRIBUTES.replace("c.csv", "sub/../c.*") + 'values = "x"\nrename.poor = "x"',
        ATTRIBUTES.replace("c.csv", "sub/copy.csv") + 'values = "need"',
        '[tables.t]\npath = "sub/copy.csv"\nplace = "area"\ncategories = ["people", "need"]',
        '[tables.t]\npath = "c.csv"\nplace = "area"\ncount = "poor"',
    ],
)
def test_a_targets_column_is_refused_as_an_input(town, inputs):
    town.write("c.csv", CENSUS)
    town.write("sub/copy.csv", CENSUS.replace("poor", "need"))
    with refused("target 'y'.*given the answer"):
        town.city(f"{inputs}\n{TARGET}")


def test_a_copy_is_found_though_it_is_shared_out_in_another_way(town):
    town.write("c.csv", CENSUS)
    town.write("copy.csv", CENSUS)
    zones = 'zones = { path = "areas.geojson", id = "area" }\n'
    inputs = ATTRIBUTES.replace("c.csv", "copy.csv") + f'{zones}totals = "poor"'
    with refused("'poor' has the same values as the target 'y'"):
        town.city(f"{inputs}\n{TARGET}{zones}", 'path = "areas.geojson"\ngrid = 700')


def test_other_rows_of_a_long_table_may_be_an_attribute(town):
    rows = [(i, what, i**power) for i in IDS for power, what in ((1, "a"), (2, "b"))]
    town.write("c.csv", lines("area,what,poor", rows))
    city = town.city(f'{ATTRIBUTES}values = "poor"\nwhere.what = "a"\n{TARGET}where.what = "b"')
    assert (city.attributes["poor"] ** 2).tolist() == city.targets["y"].tolist()


def test_large_polygons_are_not_put_in_one_cell(town):
    town.write("t.geojson", geojson(({"id": i, "people": 100 * i}, square(i)) for i in IDS))
    section, grid = '[attributes.a]\npath = "t.geojson"\ntotals = "people"\n', "grid = 300"
    assert town.city(section).attributes["people"].tolist() == [100 * i for i in IDS]
    with refused("larger than the regions.*`zones`"):
        town.city(section, f'path = "areas.geojson"\n{grid}')
    zones = 'zones = { path = "t.geojson", id = "id" }'
    people = town.city(section + zones, f'path = "areas.geojson"\n{grid}').attributes["people"]
    assert people.sum() == pytest.approx(7800) and people.min() > 0


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("", "Give `values`"),
        ('values = "age"\ntotals = "age"', "listed twice"),
        ('values = "aeg"', "census: .*no column 'aeg'. Did you mean 'age'"),
        ('values = "age"\nperiod = "week"', "top of the file"),
        ('values = "age"\nzones = "t.geojson"', "Write it like"),
        ('values = "age"\nzones = { path = "areas.geojson", id = "x" }', "In `zones`: .*'x'"),
        ('values = "age"\nzones = { path = "c.csv", id = "area" }', "zones have no polygons"),
    ],
)
def test_a_fault_names_its_remedy(town, keys, message):
    town.write("c.csv", CENSUS)
    with refused(message):
        town.city(ATTRIBUTES + keys)


def test_a_category_may_match_a_sparse_target_by_chance(town):
    town.write("p.csv", "area,kind\n3,bar\n1,school\n")
    town.write("y.csv", "area\n3\n")
    city = town.build(
        pois='path = "p.csv"\nplace = "area"\ncategory = "kind"',
        target='path = "y.csv"\nplace = "area"',
    )
    assert city.tables["pois"].counts[:, 0].tolist() == city.targets["y"].tolist()
