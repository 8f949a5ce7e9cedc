"""Which periods make a history, when no range is stated."""

import numpy as np
import pytest

from eupas.model.data.history import period_numbers
from eupas.model.errors import EupasError
from eupas.training.ingest.span import describe, find_span

DAYS = np.arange("2016-01-01", "2021-01-01", dtype="datetime64[D]")
MONTHS = DAYS.astype("datetime64[M]")
WINTER = np.cos(2 * np.pi * np.arange(len(DAYS)) / 365.25)


def span(rates, seed, period="month", strays=()):
    events = dict(zip(DAYS, np.random.default_rng(seed).poisson(rates, len(DAYS)), strict=True))
    events |= {np.datetime64(day): count for day, count in strays}
    days = np.array(sorted(day for day, count in events.items() if count))
    found = find_span(days, np.array([events[day] for day in days]), period, None, None)
    return describe(found.first, found.last, period), " ".join(found.notes)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "rates",
    [
        50,
        0.4,
        50 * np.exp(-2 * WINTER),
        np.geomspace(1, 100, len(DAYS)),
        np.geomspace(100, 3, len(DAYS)),
        50 * np.is_busday(DAYS),
        900 * (DAYS == MONTHS),
        900 * (MONTHS + np.timedelta64(14, "D") == DAYS),
        50 * (np.timedelta64(28, "D") > DAYS - MONTHS),
        50 * (np.datetime64("2020-09") != MONTHS),
    ],
    ids=[
        "steady",
        "sparse",
        "season",
        "growth",
        "decline",
        "weekdays",
        "months",
        "15ths",
        "28-days",
        "outage",
    ],
)
def test_a_complete_series_is_kept_whole(rates, seed):
    assert span(rates, seed) == ("2016-01 to 2020-12", "")


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("rates", "strays", "kept", "note"),
    [
        (50, [("1900-01-01", 40_000), ("2099-05-05", 1)], "2016-01 to 2020-12", "1900-01 to 2015"),
        (50, [("2015-12-30", 3), ("2015-02-01", 1)], "2016-01 to 2020-12", "stray early"),
        (50, [("2021-01-09", 1), ("2021-03-31", 2)], "2016-01 to 2020-12", "2021-01 to 2021-03"),
        (np.where(MONTHS[400] > MONTHS, 0.5, 50), [], "2017-02 to 2020-12", "stray early"),
        (50 * (DAYS[3] < DAYS), [], "2016-02 to 2020-12", "start partway"),
        (50 * (DAYS[-1] > DAYS), [], "2016-01 to 2020-11", "stop partway"),
        (50 * (DAYS[-6] > DAYS), [("2020-12-31", 1)], "2016-01 to 2020-11", "stop partway"),
        (50 * np.interp(MONTHS.astype(int), [609, 611], [1, 0.4]), [], "2016-01 to 2020-10", "few"),
    ],
)
def test_stray_and_incomplete_periods_are_named(rates, strays, kept, note, seed):
    found, notes = span(rates, seed, strays=strays)
    assert found == kept and note in notes


def test_a_quiet_day_of_the_week_is_not_an_incomplete_one():
    rates = np.where(np.is_busday(DAYS), 200, 20) * (np.datetime64("2020-12-27") >= DAYS)
    assert span(rates, 0, "day")[0] == "2016-01-01 to 2020-12-27"


def by_month(counts, start="2021-01", period="month", step=1, last_day=False):
    months = np.datetime64(start) + step * np.arange(len(counts))
    days = (months + last_day).astype("datetime64[D]") - last_day
    found = find_span(days, np.array(counts, float), period, None, None)
    return describe(found.first, found.last, period)


@pytest.mark.parametrize("last_day", [False, True])
def test_figures_by_month_make_only_whole_quarters(last_day):
    found = by_month([50] * 10, "2021-02", "quarter", last_day=last_day)
    assert found == "2021-04-01 to 2021-09-30"


@pytest.mark.parametrize(("start", "last_day"), [("2015-01", 0), ("2015-07", 0), ("2015-12", 1)])
def test_figures_by_year_are_whole_years_and_no_months(start, last_day):
    assert by_month([50] * 4, start, "year", 12, last_day) == "2015-01-01 to 2018-12-31"
    with pytest.raises(EupasError, match="give only the year"):
        by_month([50] * 4, start, "month", 12, last_day)


@pytest.mark.parametrize(
    ("counts", "last"),
    [
        ([120, 240, 360, 120], "2021-04"),
        ([500 * 2**k for k in range(8)], "2021-08"),
        ([500, 440, 560, 470, 540, 270], "2021-06"),
        ([500, 440, 560, 470, 540, 150], "2021-05"),
        ([500] * 11 + [270], "2021-11"),
    ],
)
def test_a_short_series_loses_its_end_only_if_that_is_unlike_the_rest(counts, last):
    assert by_month(counts) == f"2021-01 to {last}"


def test_a_stray_at_one_end_does_not_hide_one_at_the_other():
    strays = [("1970-01-01", 1), ("2015-11-05", 1), ("2021-09-09", 1), ("2099-01-01", 1)]
    assert span(50, 0, strays=strays)[0] == "2016-01 to 2020-12"


def test_figures_by_half_year_make_whole_years():
    assert by_month([50] * 4, "2020-01", "year", 6) == "2020-01-01 to 2021-12-31"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("period", ["day", "week", "month", "quarter", "year"])
def test_any_few_dates_give_a_span_within_their_range(period):
    rng = np.random.default_rng(0)
    for _ in range(200):
        days = np.unique(rng.choice(DAYS[: rng.choice([5, 60, 1800])], rng.integers(1, 40)))
        start, end = (day.item() if rng.random() < 0.3 else None for day in days[[0, -1]])
        found = find_span(days, rng.geometric(0.02, len(days)) * 1.0, period, start, end)
        first, last = period_numbers(days[[0, -1]], period)
        assert first <= found.first and found.last <= last
