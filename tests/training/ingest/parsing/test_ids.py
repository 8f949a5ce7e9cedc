"""Ids as agencies spell them."""

import pytest

from tests.training.ingest.town import lines, refused

CODES = ["000100", "000200", "000301", "000310", "010000", "030100"]
NAMES = ["1", "2", "3.01", "3.10", "100", "301"]
ZIPS = ["02134", "60601"]
WARDS = {"E05000010": "Abbey", "E05000011": "St. Mary's"}


def placed(town, regions, cells, column="at"):
    """Each cell's region. Others of the same form make up the ten that a city needs."""
    names = regions if isinstance(regions, dict) else dict.fromkeys(regions, "")
    first = next(iter(names))
    more = [f"{first[:-2]}{80 + i}" if first[-1].isdigit() else "z" * (i + 1) for i in range(10)]
    rows = [*names.items(), *((other, "") for other in more)]
    town.write("a.csv", lines("id,name", rows, "\t"))
    town.write("t.csv", f"id\n{first}\n")
    city = town.places(
        lines(f"kind,{column}", enumerate(cells), "\t"),
        f'place = "{column}"',
        regions='path = "a.csv"\nid = "id"' + '\nname = "name"' * isinstance(regions, dict),
        trips='path = "t.csv"\norigin = "id"\ndestination = "id"',
    )
    table = city.tables["pois"]
    found = {table.categories[c]: city.ids[r] for r, c in zip(*table.counts.nonzero(), strict=True)}
    return [found.get(str(i)) for i in range(len(cells))]


@pytest.mark.parametrize(
    ("regions", "cells", "expected"),
    [
        (CODES, ["1", "2.0", "3.01", "3.1", "100", "301"], CODES),
        (CODES, ["1", "2", "100"], ["000100", "000200", "010000"]),
        (CODES, [f"Census Tract {name}" for name in NAMES], CODES),
        (CODES, [str(int(code)) for code in CODES], CODES),
        (NAMES, CODES, NAMES),
        (NAMES, [str(int(code)) for code in CODES], NAMES),
        (NAMES, NAMES, NAMES),
        (["1", "2"], ["1", "200", "02"], ["1", None, "2"]),
        (ZIPS, ["02134-0001", "2134-0001", "021340001", "21340001", "2134"], ["02134"] * 5),
        (ZIPS, ["ZCTA5 60601", "860Z200US60601", "60601 1234", '="60601"'], [None, *["60601"] * 3]),
        (ZIPS, ["ZCTA5 60601", "ZCTA5 02134"], ZIPS[::-1]),
        (["2023", "2024"], ["2023", "2024-0001"], ["2023", None]),
        (
            WARDS,
            ["E05000010 : Abbey", "St Marys (E05000011)", "E05000010 Abbey Ward"],
            ["E05000010", "E05000011", "E05000010"],
        ),
        (
            WARDS,
            ["Abbey", "E05009999 : Abbey", "E05000011 : Abbey", "E05000010, E05000011"],
            ["E05000010", None, None, None],
        ),
        ({"1": "Oak", "12": "Elm"}, ["01 - Oak", "12 Oak Street", "12 - Ash"], ["1", None, None]),
        (["Abbey", "Oak"], ["E05000010 : Abbey", "E05000011 : Elm"], ["Abbey", None]),
        (["1.1", "1.2"], ["1.2", "1.10"], ["1.2", None]),
        (["1.1", "1.2"], ["1.10", "1.20"], ["1.1", "1.2"]),
        (["10", "20"], ["1E1", "2e+01", "2.0E1"], [None, "20", "20"]),
        (["1", "2"], ["1st", "2ND"], ["1", "2"]),
        (["1", "2"], ["Ward 01", "2nd Ward"], ["1", "2"]),
        (["1", "2"], ["1", "2", "District 1"], ["1", "2", None]),
        (["Ward 01", "Ward 02"], ["1", "2"], ["Ward 01", "Ward 02"]),
        (["MN01", "E1 1AA"], ["mn-01", "E11AA"], ["MN01", None]),
        (["17031100000", "17031100400"], ["17031100400", "1.70311E+10"], ["17031100400", None]),
        (["06075010100"], ["060750101001", "60750101002"], ["06075010100"] * 2),
        (["06075010100"], ["06075010100", "060750101001"], ["06075010100", None]),
    ],
)
def test_each_cell_finds_its_own_region_or_none(town, regions, cells, expected):
    assert placed(town, regions, cells) == expected


def test_a_label_that_the_column_is_named_for_may_come_and_go(town):
    assert placed(town, ["1", "2"], ["1", "Ward 2", "District 1"], "ward") == ["1", "2", None]


@pytest.mark.parametrize(
    ("regions", "cells", "why"),
    [
        (CODES, ["100"], "'100' may be the tract '000100' or '010000'"),
        (["1", "2"], ["Ward 1", "Precinct 2"], "several kinds, precinct and ward"),
        (["Abbey"], ["E05000010 : Abbey", "E05009999 : Abbey"], "shares its name"),
    ],
)
def test_a_column_with_two_readings_is_refused(town, regions, cells, why):
    with refused(f"column 'at' of p.csv, .*{why}"):
        placed(town, regions, cells)
