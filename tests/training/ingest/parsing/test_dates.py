"""A column's dates are read in one layout, or asked about."""

import re
from datetime import date, timedelta

import numpy as np
import pyarrow as pa
import pytest

from eupas.model.errors import EupasError
from eupas.training.ingest.parsing.cells import Cells
from eupas.training.ingest.readers.sheet import Batch, Sheet
from eupas.training.ingest.tally import Tally
from tests.training.ingest.town import refused

YEAR = [date(2023, 1, 1) + timedelta(days) for days in range(365)]
SIXTIES_ON = [date(1965, 1, 1) + timedelta(days) for days in range(0, 21_000, 333)]


def read(cells, pattern=None):
    """In batches of seven, so that no batch alone need settle the layout."""
    column = pa.array(cells)
    pieces = [column[i : i + 7] for i in range(0, len(column), 7)]
    sheet = Sheet("d.csv", ("day",), lambda positions: (Batch([piece], 1) for piece in pieces))
    reader = Cells(sheet, None, Tally())
    days = [reader.days(rows, "day", pattern, lambda d: d) for rows in reader.batches(["day"])]
    return [None if np.isnan(d) else date.fromordinal(int(d)) for d in np.concatenate(days)]


@pytest.mark.parametrize(
    "layout",
    [
        *["%d/%m/%y", "%m/%d/%y", "%d-%b-%y", "%d%b%y", "%d.%m.%Y", "%Y-%m-%d", "%b %d, %y"],
        *["%Y%m%d", "%d%m%Y", "%m%d%Y", "%Y%m%d09", "%Y%m%d0930", "%Y%m%d093000", "%m%d%y"],
        "%Y%m%dT093000",
    ],
)
def test_a_year_of_dates_settles_its_layout(layout):
    cells = [day.strftime(layout) for day in YEAR]
    assert read(cells) == YEAR
    if cells[0].isdigit():
        assert read(list(map(int, cells))) == read([f"{int(cell)}.0" for cell in cells]) == YEAR


@pytest.mark.parametrize("layout", ["%y-%m-%d", "%y/%m/%d", "%y-%b-%d", "%y%m%d"])
@pytest.mark.parametrize("days", [YEAR, YEAR[60:80], [date(y, 1, 1) for y in range(2012, 2024)]])
def test_a_short_year_first_is_read_rightly_or_asked_about(layout, days):
    cells = [day.strftime(layout) for day in days]
    try:
        assert read(cells) == days
    except EupasError as error:
        assert layout in re.findall('"(.*?)"', str(error))
    assert read(cells, layout) == days


@pytest.mark.parametrize("steps", [86_400e3, 86_400e6, 86_400e9])
def test_unix_times_of_any_year(steps):
    days = [day for day in SIXTIES_ON if steps == 86_400e3 or day.year > 1973]
    times = [int((day - date(1970, 1, 1)).days * steps) for day in days]
    assert read(times) == read(list(map(str, times))) == read(list(map(float, times))) == days


def test_day_numbers():
    assert read([(day - date(1899, 12, 30)).days for day in SIXTIES_ON]) == SIXTIES_ON
    assert read([41_700, 41_701]) == [date(2014, 3, 2), date(2014, 3, 3)]
    since_1960 = [(day - date(1960, 1, 1)).days for day in YEAR]
    with refused('"excel" or "sas"'):
        read(since_1960)
    assert read(since_1960, "sas") == YEAR


@pytest.mark.parametrize(
    "cell", ["202303", "2023-03", "2023M03", "03/2023", "Mar-23", "March 2023"]
)
def test_a_month_is_its_first_day(cell):
    assert read([cell]) == [date(2023, 3, 1)]


@pytest.mark.parametrize(
    "cell", ["2022-23", "2023-13-01", "12", "3/4", "1900-01-01", "9999-12-31", "0000-00-00", "0"]
)
def test_what_is_no_date(cell):
    assert read([cell, "2023-03-01"]) == [None, date(2023, 3, 1)]


def test_a_column_of_both_orders_is_asked_about():
    with refused('like \'03/04/2023\'.*"%m/%d/%Y" or "%d/%m/%Y"'):
        read(["13/04/2023", "04/13/2023", "03/04/2023"])


def test_a_format_leaves_true_dates_alone_and_restores_a_lost_zero():
    assert read(["03/04/2023", "2023-04-03"], "%d/%m/%Y") == [date(2023, 4, 3)] * 2
    assert read([3042023], "%d%m%Y") == [date(2023, 4, 3)]


@pytest.mark.parametrize(
    "cell", ["2024-Q3", "2024Q3", "Q3 2024", "2024-W27", "/Date(1719835200000-0500)/"]
)
def test_quarters_weeks_and_wrapped_unix_times(cell):
    assert read([cell]) == [date(2024, 7, 1)]
