"""Numbers and dates, in the spellings that files have."""

from datetime import date, datetime
from zoneinfo import ZoneInfo

import pandas
import pytest

from eupas.training.ingest.readers import delimited
from tests.training.ingest.town import lines, notes, parts, refused

MARCH = "where = { day = { from = 2023-03-01, to = 2023-03-31 } }"
DAYS = [date(2023, 2, 28), date(2023, 3, 1), date(2023, 3, 31), date(2023, 4, 3), date(2022, 3, 9)]


def amounts(town, cells, separator, keys=""):
    rows = [(i + 1, "bar", f'"{cell}"') for i, cell in enumerate(cells)]
    city = town.places(
        lines("area,kind,n", rows, separator), f'place = "area"\ncount = "n"\n{keys}'
    )
    return city.tables["pois"].counts[: len(cells), 0].tolist()


def dated(town, cells, where=MARCH):
    rows = [(i + 1, "bar", cell) for i, cell in enumerate(cells)]
    return town.places(lines("area,kind,day", rows, "\t"), f'place = "area"\n{where}')


def kept(city):
    return city.tables["pois"].counts[:, 0].nonzero()[0].tolist()


@pytest.mark.parametrize(
    ("cells", "separator", "expected"),
    [
        (["1,234", "12"], ",", [1234, 12]),
        (["1.234", "12"], ",", [1.234, 12]),
        (["1,234", "0,5"], ",", [1.234, 0.5]),
        (["1.234", "1.234.567"], ",", [1234, 1234567]),
        (["1.234", "1.234,5"], ";", [1234, 1234.5]),
        (["R$ 1.234,5", "US$7", "8 EUR", "9 kr."], ";", [1234.5, 7, 8, 9]),
        (["21 340¹", "22 (1)", "23*", "24%†", "25 [p]"], ";", [21340, 22, 23, 24, 25]),
        (["1,234", "2.5"], ";", [1234, 2.5]),
        (
            ["1\u00a0234,5", "1'000", "1e3", "$5", "12 %", "1,23,456"],
            ";",
            [1234.5, 1000, 1000, 5, 12, 123456],
        ),
    ],
)
def test_numbers(town, monkeypatch, cells, separator, expected):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 8)
    assert amounts(town, cells, separator) == expected


@pytest.mark.parametrize(("cell", "separator"), [("1.234", ";"), ("1,234", ";"), ("1.234", "\t")])
def test_an_ambiguous_number_is_asked_about(town, cell, separator):
    with refused(f"numbers like '{cell}'.*`decimal"):
        amounts(town, [cell, "7"], separator)
    assert amounts(town, [cell], separator, f'decimal = "{cell[1]}"') == [1.234]


def test_a_negative_count_is_refused(town):
    with refused("holds -2, which is negative"):
        amounts(town, ["1", "(2)"], ",")


@pytest.mark.parametrize(
    "spell",
    [
        *["%Y-%m-%d", "%Y-%m-%dT23:59:59.999-05:00", "%Y/%m/%d 00:00", "%Y%m%d", "%Y年%m月%d日"],
        *["%m/%d/%Y 11:59:00 PM", "%m/%d/%Y 12:00:00 AM +0000", "%d/%m/%Y", "%d.%m.%y", "%d-%b-%y"],
        *["%B %d, %Y", "%a %b %d 10:00:00 UTC %Y", "%Y %b %d 03:00:00 PM", "%d%b%Y:10:00:00"],
        *["%d/%m/%Y 23:30 CET", "%a %d/%m/%Y", "%d/%m/%Y 10h30", "%d.%m.%Y 10.30.00"],
        *["%Y-%m-%d 23:30:00 EST", "%Y-%m-%dT23:30+01:00[Europe/Paris]"],
        lambda day: (day - date(1970, 1, 1)).days * 86_400,
        lambda day: (day - date(1899, 12, 30)).days + 0.5,
    ],
)
def test_date_spellings(town, spell):
    city = dated(town, [spell(day) if callable(spell) else day.strftime(spell) for day in DAYS])
    assert kept(city) == [1, 2]
    assert city.report["inputs"]["pois"]["filtered"] == 3


def test_typed_dates_keep_their_local_day(town):
    late = [datetime(*day.timetuple()[:3], 23, tzinfo=ZoneInfo("America/Chicago")) for day in DAYS]
    for days in (DAYS, late):
        frame = pandas.DataFrame({"area": range(1, 6), "kind": "bar", "day": days})
        assert kept(town.places(frame.to_parquet(), f'place = "area"\n{MARCH}', "p.parquet")) == [
            1,
            2,
        ]


def test_day_or_month_first_is_asked_only_when_it_matters(town):
    cells = ["01/03/2023", "03/04/2023"]
    with refused("dates like '01/03/2023'.*`format"):
        dated(town, cells)
    assert kept(dated(town, cells, MARCH.replace("31 }", '31, format = "%d/%m/%Y %H:%M" }'))) == [0]
    assert kept(dated(town, cells, "where.day = { from = 2023-01-01, to = 2023-12-31 }")) == [0, 1]


def test_a_few_unreadable_dates_are_counted_and_many_refused(town):
    city = dated(town, ["2023-03-05", "", "soon"])
    assert parts(city, "pois") == (1, 2, 0)
    assert "no readable date in column 'day', such as 'soon'" in notes(city, "pois")
    with refused("no readable date in column 'day', such as '5 März 2023'"):
        dated(town, ["2023-03-05", *["5 März 2023"] * 5])


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ('{ day = "theft" }', [0, 1]),
        ('{ day = ["THEFT", 8, true] }', [0, 1, 2, 3]),
        ('{ day = { not = ["theft", ""] } }', [2, 3]),
        ('{ day = "theft", area = { from = 2 } }', [1]),
    ],
)
def test_filters_by_value(town, where, expected):
    assert kept(dated(town, ["THEFT", " Theft ", "08", "TRUE", ""], f"where = {where}")) == expected


def test_a_misspelt_filter_value_is_pointed_out(town):
    hint = "No row has 'burglery' in column 'day'. Did you mean 'BURGLARY'"
    with refused(f"`where` filtered out 2 rows. {hint}"):
        dated(town, ["THEFT", "BURGLARY"], 'where.day = "burglery"')
    assert hint in notes(
        dated(town, ["THEFT", "BURGLARY"], 'where.day = ["theft", "burglery"]'), "pois"
    )
