"""Rows that two files share."""

import numpy as np
import pytest

from eupas.training.ingest.scan import repeats
from tests.training.ingest.town import IDS, lines, notes, parts, refused

HEADER = "id,area,kind"
ROWS = [(f"R{i}", i % 12 + 1, "bar") for i in range(120)]


def build(town, files, keys="", header=HEADER):
    for name, rows in files.items():
        town.write(f"m/{name}.csv", rows if isinstance(rows, str | bytes) else lines(header, rows))
    return town.places(None, f'place = "area"\n{keys}', "m/*.csv")


@pytest.mark.parametrize(
    "files",
    [
        {"a": ROWS[:2], "a (1)": ROWS[:2]},
        {"a": ROWS, "b": ROWS[::-1]},
        {"a": ROWS, "b": lines("Kind,Area,ID", [row[::-1] for row in ROWS], ";")},
        {"2023": ROWS, "2023-03": ROWS[50:60]},
        {"to June": ROWS[:60], "to July": ROWS[:70]},
        {"a": ROWS[:80], "b": ROWS[30:]},
        {"a": [("", *row[1:]) for row in ROWS], "b": [("", *row[1:]) for row in ROWS[:30]]},
    ],
    ids=["tiny copy", "sorted", "saved again", "part", "later download", "overlap", "no ids"],
)
def test_the_same_rows_in_two_files_are_refused(town, files):
    with refused("csv and .*csv hold the same rows, which would be counted twice"):
        build(town, files)


def test_a_part_is_found_far_into_its_whole(town, monkeypatch):
    monkeypatch.setattr(repeats, "HEAD_ROWS", 20)
    assert parts(build(town, {"2022": ROWS[:90], "2023-01": ROWS[90:]}), "pois")[0] == 120
    with refused("2022.csv and 2022-09.csv hold the same rows"):
        build(town, {"2022-09": ROWS[70:80]})


def test_a_few_shared_rows_are_only_pointed_out(town):
    city = build(town, {"a": ROWS[:63], "a (1)": ROWS[60:]})
    assert parts(city, "pois")[0] == 123
    assert "share 3 of their rows" in notes(city, "pois")


@pytest.mark.parametrize("seed", range(5))
def test_rows_that_are_the_same_by_chance_pass(town, seed):
    rng = np.random.default_rng(seed)
    sizes = [6, 12, 30, 300]
    events = {n: [(area, "bar") for area in rng.integers(1, 13, n)] for n in sizes}
    assert parts(build(town, events, header="area,kind"), "pois")[0] == sum(sizes)
    counts = {n: [(i, "bar", rng.poisson(0.7) * (n > 12)) for i in IDS] for n in sizes}
    assert parts(build(town, counts, 'count = "n"', "area,kind,n"), "pois")[0] == 48


def test_an_unreadable_column_that_is_not_used_does_no_harm(town):
    files = {
        n: lines(f"{HEADER},note", [(*r, "é") for r in ROWS[n::2]]).encode("latin-1")
        for n in (0, 1)
    }
    assert parts(build(town, files), "pois")[0] == 120


def test_a_file_as_long_as_an_export_limit_is_pointed_out(town):
    assert "exactly 1,000 rows" in notes(build(town, {"a": ROWS[:100] * 10}), "pois")


def test_unlike_tables_and_a_file_that_ends_in_mid_row_are_pointed_out(town):
    files = {"crimes": lines(HEADER, ROWS)[:-5], "outcomes": "case,area,kind\n1,1,bar"}
    said = notes(build(town, files), "pois")
    assert "crimes.csv and outcomes.csv differ in name and columns" in said
    assert said.count("ends in the middle") == said.count("crimes.csv ends in the middle") == 1
