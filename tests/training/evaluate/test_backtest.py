from datetime import date

import numpy as np
import pytest
from sklearn.metrics import mean_poisson_deviance

from eupas.model.data.forecasts import CountForecast
from eupas.model.forecast.deviance import deviance
from eupas.training.evaluate.backtest import backtest, forecast_scores
from tests.model.forecast.cities import city_of, grid


def around(mean):
    return CountForecast(mean, np.maximum(mean - 1, 0), mean, mean + 1)


def stepped(periods=24):
    """Every region has 2 events a month in the first year, and then 4."""
    return np.tile(np.where(np.arange(periods) < 12, 2.0, 4.0), (20, 1))


def test_deviance_is_scikit_learns_above_the_floor():
    y, mean = np.array([0, 1, 5, 2]), np.array([0.5, 0, 3, 2])
    assert deviance(y, mean) == pytest.approx(mean_poisson_deviance(y, [0.5, 0.01, 3, 2]))


def test_each_method_is_scored_as_worked_by_hand():
    found = backtest(city_of(stepped()), "y", around(np.full((20, 12), 5.0)))
    assert found.origins == [date(2019, month, 1) for month in (1, 4, 7, 10)]
    methods = [
        (found.model, [5], 1, 1.25),
        (found.last_year_mean, [2, 2.5, 3, 3.5], 1.25, 2.75 / 4),
        (found.same_period_last_year, [2], 2, 0.5),
    ]
    for scores, means, mae, ratio in methods:
        by_hand = np.mean([2 * (4 * np.log(4 / mean) - 4 + mean) for mean in means])
        assert (scores.deviance, scores.mae, scores.total_ratio) == pytest.approx(
            (by_hand, mae, ratio)
        )
    assert (found.model.coverage, found.last_year_mean.coverage) == (1, None)
    assert found.beats_plain_methods and "beats" in found.summary


def test_it_says_which_plain_method_is_not_beaten():
    found = backtest(city_of(stepped()), "y", around(np.full((20, 12), 2.2)))
    assert not found.beats_plain_methods and found.model.coverage == 0
    assert "does not beat last year's mean here" in found.summary


def test_a_history_under_two_years_has_no_same_period_last_year():
    found = backtest(city_of(stepped(8)), "y", around(np.full((20, 4), 3.0)))
    assert found.same_period_last_year is None and found.last_year_mean.deviance == 0


def test_regions_that_are_not_covered_are_not_scored():
    counts, forecasts = stepped(), around(np.full((20, 12), 5.0))
    found = backtest(city_of(counts, unknown=[3]), "y", forecasts)
    counts[3] = 99
    assert backtest(city_of(counts, unknown=[3]), "y", forecasts) == found


def test_a_withdrawal_counts_as_no_event():
    counts = stepped()
    counts[:, 12:] = -1
    found = backtest(city_of(counts), "y", around(np.full((20, 12), 0.5))).model
    assert (found.deviance, found.total_ratio, found.top) == (1, None, [])


def test_the_top_areas_are_chosen_by_density_and_share_the_last_region():
    areas, y, mean = np.full(20, 5.0), np.zeros((20, 1)), np.zeros((20, 1))
    areas[:3], y[:4, 0], mean[:3, 0] = (1, 8, 6), (2, 4, 0, 14), (1, 4, 0.1)
    city = city_of(y, geography=grid(20, areas))
    # Of 100 square km, 1% is region 0, and 5% adds half of region 1. Hindsight takes region 3.
    found = [(t.hit_rate, t.pai, t.pei) for t in forecast_scores(city, "y", y, mean, 1).top]
    np.testing.assert_allclose(found, [(2 / 20, 10, 2 / 2.8), (4 / 20, 4, 4 / 14)])


def test_regions_that_tie_catch_their_share_of_the_area():
    y = np.arange(20.0)[:, None]
    top = forecast_scores(city_of(y), "y", y, np.ones((20, 1)), 1).top
    assert [area.pai for area in top] == pytest.approx([1, 1])
