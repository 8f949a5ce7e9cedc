"""Marks, codes and flags among numbers."""

import numpy as np
import pytest

from tests.training.ingest.town import IDS, lat, lines, lon, notes, parts, refused

RATES = [20.5 + i for i in range(11)]


def last_value(town, others, cell):
    town.write("y.csv", lines("area,v", zip(IDS, [*others, cell], strict=True), "\t"))
    values = town.build(target='path = "y.csv"\nplace = "area"\nvalue = "v"').targets["y"]
    assert values[:11].tolist() == others
    return values[11]


@pytest.mark.parametrize(
    "cell",
    [
        *[-99999999, -99997, "-9999.0", -999.9, -777777, -3.4028235e38, -2147483648, "-9 999"],
        *[-999, 1e20, -99, -88, -9, -1, 999, 99999, ":", ": c", "[x]", "1.2M", "3 bn"],
    ],
)
def test_a_code_among_rates_is_unknown(town, cell):
    assert np.isnan(last_value(town, RATES, cell))


@pytest.mark.parametrize(
    ("others", "figure"),
    [([*range(-5, 6)], -99), ([*range(11)], -1), ([*range(500, 511)], 999), (RATES, -998.5)],
)
def test_a_figure_that_only_looks_like_a_code_is_kept(town, others, figure):
    assert last_value(town, others, figure) == figure


def test_a_common_code_is_a_figure_only_among_falls_of_its_size(town):
    assert last_value(town, [*range(-1500, 1800, 300)], -999) == -999
    assert np.isnan(last_value(town, [*range(-15, 18, 3)], -999))


def test_a_negative_sum_of_counts_is_pointed_out(town):
    town.write("y.csv", lines("area,n", [(i, i - 2) for i in IDS]))
    city = town.city('[targets.y]\npath = "y.csv"\nplace = "area"\ncount = "n"')
    assert "'n' adds up to less than zero in 1 of" in notes(city, "y")


@pytest.mark.parametrize(
    "cell", ["3.5 p", "3,5 bep", "3.5E", "3.5ᴱ", "3.5 (r)", "3.5% u", "3.5 ±1"]
)
def test_a_flag_leaves_its_number(town, cell):
    assert last_value(town, RATES, cell) == 3.5


@pytest.mark.parametrize(
    ("column", "mark"),
    [
        *[("lon", "REDACTED"), ("lon", "#VALUE!"), ("n", "<5"), ("n", "*"), ("n", -9999)],
        *[("day", "Unknown"), ("day", "0000-00-00"), ("day", "1900-01-01")],
    ],
)
def test_many_marks_do_not_stop_the_build(town, column, mark):
    row = {"kind": "bar", "lon": lon(1), "lat": lat(1), "n": 1, "day": "2023-03-01"}
    text = lines(",".join(row), [row.values(), *[(row | {column: mark}).values()] * 9])
    keys = 'place = { lon = "lon", lat = "lat" }\ncount = "n"\nwhere.day = { to = 2024-01-01 }'
    assert parts(town.places(text, keys), "pois") == (1, 9, 0)


def test_one_misread_month_among_many_rows_is_named(town):
    town.write("m/1.csv", lines("kind,lon,lat", [("bar", lon(1), lat(1))] * 200))
    town.write("m/2.csv", lines("kind,lon,lat", [("bar", "87d44m", "41d45m")] * 5))
    with refused("In 2.csv, 5 of 205 rows have no readable number"):
        town.places(None, name="m/*")
