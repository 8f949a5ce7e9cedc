from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import false_discovery_control

from eupas import to_frame
from eupas.model.errors import EupasError, NotFoundError
from eupas.model.forecast.discoveries import discoveries
from eupas.model.forecast.trends import trend_table
from eupas.model.questions.registry import TRENDS
from tests.model.forecast.cities import YEAR, ask, city_of, draw, means, twelve_doubled, wavering

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_doubled_cells_are_found_with_few_false_alarms():
    found, false, covered = [], [], []
    for seed in range(100):
        city, doubled = twelve_doubled(seed)
        regions = trend_table(city, "y", 12).regions
        found.append((regions["trend"][doubled] == "up").sum())
        false.append((regions["trend"][~doubled] != "none").sum())
        covered.append(((regions["lower"] <= 1) & (regions["upper"] >= 1))[doubled])
    print("Seeds by cells found:", np.bincount(found), "and by false alarms:", np.bincount(false))
    assert min(found) >= 8
    assert max(false) <= 3
    assert 0.88 < np.mean(covered) < 0.95


@pytest.mark.parametrize(
    ("level", "period", "periods", "window", "noise", "most_covered"),
    [
        (0.05, "month", 72, 12, "", 1),
        (0.5, "month", 72, 12, "clumps", 1),
        (8, "month", 72, 1, "", 0.98),
        (8, "month", 72, 12, "", 0.94),
        (8, "month", 24, 12, "", 0.95),
        (200, "month", 72, 3, "", 0.95),
        (30, "month", 72, 12, "runs", 0.95),
        (30, "month", 24, 12, "runs", 0.95),
        (30, "month", 72, 3, "weather", 0.96),
        (3, "week", 104, 52, "", 0.94),
        (0.5, "day", 500, 28, "", 0.96),
        (20, "quarter", 12, 2, "", 0.96),
        (50, "year", 2, 1, "", 0.96),
    ],
)
def test_with_no_change_errors_keep_to_their_rates(
    rng, level, period, periods, window, noise, most_covered
):
    p_values, covered, alarms, city_covered = [], [], 0, 0
    for _ in range(20):
        mean = means(rng, level, periods, period)
        if noise == "runs":
            mean *= wavering(rng, mean.shape, 0.3, 0.7)
        if noise == "weather":
            mean *= wavering(rng, (periods,), 0.1, 0.5)
        counts = draw(rng, mean)
        if noise == "clumps":
            counts += rng.negative_binomial(counts + 1e-9, 0.4)
        table = trend_table(city_of(counts, period), "y", window)
        found = table.regions
        p_values.append(found["p_value"])
        covered += [
            (found[f"{p}lower"] <= 0) & (found[f"{p}upper"] >= 0) for p in ("", "relative_")
        ]
        alarms += (found["trend"] != "none").any()
        city_covered += (table.city["lower"] <= 0 <= table.city["upper"]).item()
    assert np.mean(np.less(p_values, 0.05)) < 0.065
    assert np.mean(np.less(p_values, 0.005)) < 0.009
    assert 0.88 < np.mean(covered) <= most_covered
    assert alarms <= 3
    assert city_covered >= 15


@pytest.mark.parametrize("window", [1, 3, 6, 18])
def test_a_season_is_no_trend_even_a_regions_own(rng, window):
    months = np.arange("2018-01", "2024-04", dtype="datetime64[M]")
    days = np.diff(months.astype("datetime64[D]")).astype(float)
    phase = np.where(np.arange(100) < 10, 3, 0)[:, None]
    counts = rng.poisson(300 * days * (1 + 0.5 * np.sin(np.arange(74) * np.pi / 6 + phase)))
    answer = ask(TRENDS, city_of(counts), window=window)
    assert answer.recent.end == date(2024, 2, 29)
    assert answer.before.end == date(2022 if window > 12 else 2023, 2, 28)
    assert abs(answer.city.change) < 0.005
    assert {region.trend for region in answer.regions} == {"none"}


def test_a_year_or_less_marks_only_what_the_season_cannot_explain(rng):
    mean = np.full((100, 1), 200) * np.linspace(1, 2, 10)
    mean[7, 5:] *= 2
    answer = ask(TRENDS, city_of(rng.poisson(mean)))
    assert (answer.window, answer.same_season, answer.city.trend) == (5, False, "none")
    assert [r.region_id for r in answer.regions if r.trend != "none"] == ["7"]


def test_a_region_rises_with_its_city_and_falls_behind_it(rng):
    mean = np.full((100, 48), 100.0)
    mean[1:, -12:] *= 1.5
    answer = ask(TRENDS, city_of(rng.poisson(mean)))
    regions = to_frame(answer)
    assert answer.city.trend == "up"
    assert answer.city.change == pytest.approx(0.495, abs=0.02)
    assert regions.loc["0", ["trend", "relative_trend"]].tolist() == ["none", "down"]
    assert regions.loc["0", "relative_change"] == pytest.approx(-1 / 3, abs=0.06)
    assert (regions["trend"][1:] == "up").all()
    assert (regions["relative_trend"][1:] != "none").sum() <= 1


def test_old_changes_are_not_news(rng):
    mean = means(rng, 20) * np.repeat([2, 1.6, 1.3, 1.1, 1, 1], 12)
    mean[:12, -24:] *= 2
    assert (trend_table(city_of(draw(rng, mean)), "y").regions["trend"] != "none").sum() <= 1


def test_a_rebound_is_a_rise_though_earlier_years_were_higher(rng):
    mean = means(rng)
    mean[0] = np.repeat([20, 20, 20, 20, 2, 12], 12)
    assert trend_table(city_of(draw(rng, mean)), "y").regions["trend"][0] == "up"


def test_unknown_regions_change_nothing(rng):
    counts = draw(rng, means(rng, n=60))
    other = counts.copy()
    other[:5, -12:] *= 50
    first, second = (ask(TRENDS, city_of(c, unknown=range(5))) for c in (counts, other))
    assert first == second
    assert set(first.regions[0].model_dump().values()) == {"0", None, "none", False}
    assert first.city.recent == counts[5:, -12:].sum()
    assert first.regions[9].before == counts[9, -24:-12].sum()


def test_a_rise_from_nothing_has_a_lower_end_alone(rng):
    counts = rng.poisson(1, (40, 24))
    counts[0] = np.repeat([0, 5], 12)
    region = ask(TRENDS, city_of(counts)).regions[0]
    assert (region.trend, region.change, region.upper) == ("up", None, None)
    assert region.lower > 5


@given(
    st.integers(0, 999),
    st.integers(2, 60),
    st.sampled_from(list(YEAR)),
    st.sampled_from([0, 0.01, 1, 1e6]),
    st.sampled_from([slice(0), slice(-12, None), slice(-12)]),
)
def test_any_history_gets_a_consistent_answer(seed, periods, period, level, empty):
    rng = np.random.default_rng(seed)
    counts = rng.poisson(level, (12, periods)) * rng.choice([-1, 0.3, 1, 1], (12, periods))
    counts[:, empty] = 0
    answer = ask(TRENDS, city_of(counts, period))
    for row in [answer.city, *answer.regions]:
        assert 0 <= row.p_value <= 1
        ends = [end for end in (row.lower, row.change, row.upper) if end is not None]
        assert ends == sorted(ends)
        assert row.trend == "none" or (row.lower > 0 if row.trend == "up" else row.upper < 0)


@pytest.mark.parametrize(
    ("period", "periods", "default", "most"),
    [("month", 72, 12, 36), ("month", 18, 6, 6), ("month", 47, 12, 23), ("week", 104, 52, 52)],
)
def test_the_window_fits_the_history(rng, period, periods, default, most):
    city = city_of(rng.poisson(3, (12, periods)), period)
    assert ask(TRENDS, city).window == default
    assert ask(TRENDS, city, window=most).window == most
    with pytest.raises(EupasError, match=f"Ask for at most {most},"):
        ask(TRENDS, city, window=most + 1)


def test_what_has_no_trend_says_why():
    with pytest.raises(EupasError, match=r"'y' has no history\. Add `time`"):
        ask(TRENDS, city_of(np.arange(12)))
    with pytest.raises(EupasError, match="takes two periods"):
        ask(TRENDS, city_of(np.ones((12, 1))))
    with pytest.raises(NotFoundError, match="Unknown target 'z'"):
        city_of(np.arange(12)).history("z")


@given(st.integers(0, 999))
def test_discoveries_are_scipys(seed):
    p_values = np.random.default_rng(seed).random(50) ** 3
    expected = [*(false_discovery_control(p_values) <= 0.05), False]
    assert discoveries(np.append(p_values, np.nan)).tolist() == expected
