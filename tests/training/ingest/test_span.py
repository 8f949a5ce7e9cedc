"""Which periods make a history, when no range is stated."""

import numpy as np
import pytest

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
