"""Subtotals and repeated ids, in columns that a section does not name."""

import json

import pytest

from eupas.training.ingest.readers import delimited
from tests.training.ingest.town import (
    BY_POINT,
    IDS,
    lat,
    lines,
    lon,
    notes,
    parts,
    per_region,
    refused,
)

EVENTS = '[targets.y]\npath = "y.csv"\nplace = "area"\n'
SUMMED = EVENTS + 'count = "n"\n'


def with_total(label, extra=0):
    parts = [("Burglary", 1), ("Theft", 3), ("All other offenses", 1), (label, 5 + extra)]
    return lines("area,kind,n", [(i, kind, n * i) for i in IDS for kind, n in parts])


@pytest.mark.parametrize(
    ("label", "extra"),
    [
        ("Total", 0),
        ("TOTAL CRIME", 1),
        ("All offences", 0),
        ("Insgesamt", 0),
        ("Subtotal", 0),
        ("", 0),
    ],
)
def test_subtotal_rows_are_left_out(town, label, extra):
    town.write("y.csv", with_total(label, extra))
    city = town.city(SUMMED)
    assert city.targets["y"].tolist() == [5 * i for i in IDS] and parts(city, "y") == (36, 0, 0)
    assert f"totals of other rows: {label!r} in column 'kind'" in notes(city, "y")


@pytest.mark.parametrize(("where", "times"), [('"Total"', 5), ('{ not = "Theft" }', 2)])
def test_a_filter_on_the_column_still_holds(town, where, times):
    town.write("y.csv", with_total("Total"))
    assert town.city(f"{SUMMED}where.kind = {where}").targets["y"][0] == times


def test_totals_of_two_columns_in_every_kind_of_section(town):
    sexes, ages = {"F": 1, "M": 2, "Total": 3}, {"young": 1, "old": 3, "All ages": 4}
    rows = [(i, s, a, i * sexes[s] * ages[a]) for i in IDS for s in sexes for a in ages]
    town.write("y.csv", lines("area,sex,age,n", rows))
    keyed = 'path = "y.csv"\nplace = "area"\n'
    city = town.city(
        f'[tables.t]\n{keyed}categories = ["n"]\n[attributes.a]\n{keyed}totals = "n"\n'
        '[trips]\npath = "y.csv"\norigin = "area"\ndestination = "area"\ncount = "n"'
    )
    for found in (per_region(city, "t").values(), city.attributes["n"], city.trips.diagonal()):
        assert list(found) == [12 * i for i in IDS]


def test_a_sum_under_another_name_is_pointed_out(town):
    town.write("y.csv", with_total("Persons"))
    assert "'Persons' in column 'kind' may be totals" in notes(town.city(SUMMED), "y")


def test_a_kind_that_is_only_named_like_a_total_is_kept(town):
    town.write("y.csv", with_total("Total loss", -3))
    city = town.city(SUMMED)
    assert (city.targets["y"][0], notes(city, "y")) == (7, "")


def test_an_unread_column_in_another_encoding_does_no_harm(town, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 200)
    rows = [(i, "é" if i > 8 else "e", i) for i in IDS for _ in range(20)]
    town.write("y.csv", lines("area,kind,n", rows), "latin-1")
    assert town.city(SUMMED).targets["y"].tolist() == [20 * i for i in IDS]


@pytest.mark.parametrize("column", ["Case Number", "INCIDENT_KEY", "DR_NO", "id"])
def test_repeated_ids_are_pointed_out(town, column):
    rows = [(i, n % 2, n % 3, f"{i}-{n // 2}") for i in IDS for n in range(2 * i)]
    town.write("y.csv", lines(f"area,victim_no,offence_id,{column}", rows))
    assert f"50% of the rows repeat an id in column {column!r}" in notes(town.city(EVENTS), "y")
    assert town.city(f'{EVENTS}distinct = "{column}"').targets["y"].tolist() == [*IDS]


def test_codes_and_unique_ids_are_not(town):
    rows = [(i, n % 3, f"{i}-{n}") for i in IDS for n in range(i)]
    town.write("y.csv", lines("area,offence_id,case_no", rows))
    assert notes(town.city(EVENTS), "y") == ""


@pytest.mark.parametrize(("total", "times"), [(5, 5), (6, 11)])
def test_at_points_only_an_exact_sum_is_a_subtotal(town, total, times):
    kinds = {"Minor": 1, "Partial": 4, "Total": total}
    rows = [(lon(i), lat(i), kind, n * i) for i in IDS for kind, n in kinds.items()]
    town.write("y.csv", lines("lon,lat,kind,n", rows))
    city = town.city(SUMMED.replace('place = "area"', BY_POINT))
    assert city.targets["y"].tolist() == [times * i for i in IDS]


def test_a_filter_on_a_column_that_names_each_group_once_is_refused(town):
    rows = [(year if i == 1 else "", i, i) for year in (2021, 2022) for i in IDS]
    town.write("y.csv", lines("year,area,n", rows))
    with refused("'year' of y.csv.*Fill the column down"):
        town.city(f"{SUMMED}where.year = 2022")
    assert town.city(SUMMED + 'where.year = { in = 2022, not = "" }').targets["y"].sum() == 1


def test_one_page_of_an_apis_records_is_pointed_out(town):
    records = [{"area": i, "n": i} for i in IDS]
    for total, noted in ((900, True), (12, False)):
        town.write("y.json", json.dumps({"result": {"records": records, "total": total}}))
        assert ("one page of" in notes(town.city(SUMMED.replace("csv", "json")), "y")) == noted


def test_a_category_that_adds_up_the_others_is_refused(town):
    with refused("'All offences' adds up the others"):
        town.places(with_total("All offences"), 'place = "area"\ncount = "n"')
