from dataclasses import replace

import numpy as np
import pytest
import torch

from eupas.model.forecast.calendar import CALENDARS
from eupas.model.forecast.deviance import deviance
from eupas.model.forecast.forecaster import Forecaster
from eupas.model.forecast.places import Places
from eupas.model.forecast.signals import Signals
from eupas.training.fit.forecasts import forecast
from tests.model.forecast.cities import draw, means, wavering
from tests.model.forecast.panels import city_with, inputs_of, simulated

pytestmark = pytest.mark.filterwarnings("error")


def sound(panel, places, horizon=3):
    """The means [K, N, H], once all that is stored has been checked."""
    found = forecast(panel, places, horizon)[1]
    for each in found:
        mean, lower, median, upper = vars(each.ahead).values()
        assert mean.shape == (places.regions, horizon)
        assert np.isfinite(mean).all() and (mean >= 0).all()
        assert (lower <= median).all() and (median <= upper).all()
        assert (each.sum_lower <= each.sum_upper).all()
        np.testing.assert_allclose(each.sum_upper[:, 0], upper[:, 0], atol=1)
        for covariance in (each.city_covariance, each.local_covariance):
            assert np.linalg.eigvalsh(covariance).min() > -1e-6
        assert each.excess >= 0 and 0 <= each.neighbour_correlation < 1
    return np.stack([each.ahead.mean for each in found])


def expected(counts, period="month", horizon=3, **options):
    return sound(*inputs_of(city_with(counts, period, **options)), horizon)


@pytest.mark.parametrize("targets", [1, 3])
@pytest.mark.parametrize(
    ("period", "periods"),
    [("day", 120), ("week", 130), ("month", 48), ("quarter", 20), ("year", 12)],
)
def test_every_period_is_forecast_near_its_true_mean(period, periods, targets):
    ahead = CALENDARS[period].horizon
    counts, mean = simulated(targets=targets, periods=periods + ahead, period=period)
    found, true = expected(counts[..., :periods], period, ahead), mean[..., periods:]
    assert abs(found - true).sum() / true.sum() < 0.2


@pytest.mark.parametrize("period", CALENDARS)
@pytest.mark.parametrize("periods", [1, 2, 3, 5])
def test_a_short_history_is_carried_forward(period, periods):
    rng = np.random.default_rng(periods)
    level = rng.gamma(2, 10, (2, 40, 1))
    found = expected(rng.poisson(level.repeat(periods, 2)), period, CALENDARS[period].horizon)
    np.testing.assert_allclose(found.sum(1) / level.sum(1), 1, atol=0.2)
    assert np.corrcoef(found[0, :, 0], level[0, :, 0])[0, 1] > 0.85


def test_days_follow_the_week():
    week = np.resize([1, 1, 1, 1, 1, 2, 3], 91)
    counts = np.random.default_rng(0).poisson(4 * week, (1, 40, 91))
    np.testing.assert_allclose(expected(counts[..., :84], "day", 7).mean(1)[0], 4 * week[84:], 0.12)


def test_a_region_without_events_expects_few_but_not_none():
    counts = simulated()[0]
    counts[:, :5] = 0
    found = expected(counts)
    assert found[:, :5].min() > 0 and found[:, :5].max() < 0.3


@pytest.mark.parametrize("periods", [1, 2, 30])
@pytest.mark.parametrize("targets", [1, 2])
def test_a_target_without_events_expects_almost_none(targets, periods):
    counts = simulated(targets=targets, periods=periods)[0]
    counts[0] = 0
    assert expected(counts)[0].sum(0).max() < 0.2 / periods


def test_a_target_without_events_leaves_the_others_totals_nearly_alone():
    counts = simulated(targets=2)[0]
    counts[1] = 0
    np.testing.assert_allclose(expected(counts)[0].sum(0), expected(counts[:1])[0].sum(0), 0.05)


@pytest.mark.parametrize("periods", [1, 30])
def test_a_target_in_one_region_stays_there(periods):
    counts = np.zeros((1, 40, periods))
    counts[0, 7] = 50
    found = expected(counts)[0]
    np.testing.assert_allclose(found.sum(0), 50, rtol=0.1)
    assert (found[7] / found.sum(0)).min() > (0.95 if periods > 1 else 0.6)


def test_a_panel_of_one_region_gets_the_whole_total():
    counts = np.zeros((1, 40, 30))
    counts[0, 0] = 50
    panel, places = inputs_of(city_with(counts))
    alone = replace(panel, known=panel.known[:, :1]), Places(1, places.borders[:, :0], None, {})
    np.testing.assert_allclose(sound(*alone), 50, rtol=0.1)


def test_the_rows_that_a_target_does_not_cover_are_neither_read_nor_forecast():
    counts = simulated()[0]
    found = expected(counts, unknown=range(10))
    assert not found[0, :10].any() and found[0, 10:].all() and found[1].all()
    counts[0, :10] = 999
    np.testing.assert_array_equal(expected(counts, unknown=range(10)), found)


def test_withdrawals_stop_at_zero():
    counts = simulated()[0] - 3
    np.testing.assert_array_equal(expected(counts), expected(counts.clip(0)))


@pytest.mark.parametrize("scale", [0.013, 1e5])
def test_counts_may_be_fractions_or_huge(scale):
    counts, mean = simulated(periods=51)
    found, true = expected(scale * counts[..., :48]) / scale, mean[..., 48:]
    assert abs(found - true).sum() / true.sum() < 0.35


@pytest.mark.parametrize("period", [20, 30, 35])
@pytest.mark.parametrize("burst", [500, 5000])
def test_one_burst_is_not_carried_forward(burst, period):
    counts = simulated(periods=39)[0]
    y, before = counts[..., 36:], expected(counts[..., :36])
    counts[0, 3, period] += burst
    found = expected(counts[..., :36])
    assert (found < 2 * before).all()
    assert deviance(y, found) < 1.1 * deviance(y, before)


def test_only_the_first_period_of_a_rise_in_one_region_is_an_outlier():
    counts = np.full((1, 40, 10), 10)
    counts[0, 3, 5:], counts[0, 0, 0] = 500, 900
    panel = inputs_of(city_with(counts))[0]
    counts[0, 3, 5] = 3 * 10 + 20
    np.testing.assert_array_equal(panel.without_outliers().values, counts.ravel())


def test_a_rise_across_the_city_is_no_outlier():
    counts = np.full((1, 40, 10), 10)
    counts[..., 8:] *= 50
    panel = inputs_of(city_with(counts))[0]
    assert panel.without_outliers().values.equal(panel.values)


def test_the_order_of_a_matrixs_entries_does_not_matter():
    city = city_with(simulated()[0])
    found = sound(*inputs_of(city))
    for history in city.histories.values():
        x = history.counts
        order = np.lexsort((-x.indices, x.tocoo().row))
        x.data, x.indices, x.has_sorted_indices = x.data[order], x.indices[order], False
    np.testing.assert_array_equal(sound(*inputs_of(city)), found)


def test_no_signal_reads_its_origin_or_a_later_period():
    counts = simulated()[0]
    recipe = Forecaster.fit(*inputs_of(city_with(counts)), 3).recipe

    def signals():
        at = Signals(*inputs_of(city_with(counts)), recipe, torch.tensor([9, 20]))
        guesses = at.guesses()
        return [guesses, at.corrections(guesses["own"]), at.seasons(torch.tensor([[1, 2]]))]

    before = signals()
    counts[..., 20:] = 5 * counts[:, ::-1, 20:]
    torch.testing.assert_close(signals(), before)


def test_a_shorter_horizon_is_the_start_of_a_longer_one():
    counts = simulated()[0]
    np.testing.assert_allclose(expected(counts, horizon=12)[..., :3], expected(counts), rtol=1e-4)


def test_the_gradient_in_the_history_matches_a_finite_difference():
    panel, places = inputs_of(city_with(simulated()[0]))
    forecaster = Forecaster.fit(panel, places, 3)

    def total(values):
        return forecaster(replace(panel, values=values), places)[0, 5].sum()

    slope = torch.autograd.functional.jacobian(total, panel.values)
    step = 0.05 * ((panel.cells[0] == 5) & (panel.cells[1] > 20))
    change = (total(panel.values + step) - total(panel.values - step)) / 2
    assert slope.isfinite().all() and change > 0
    assert float(slope @ step) == pytest.approx(float(change), rel=0.02)


@pytest.mark.parametrize("drift", [0, 0.25])
def test_intervals_cover_nine_in_ten_cells_and_sums(drift):
    cells, sums = [], []
    for seed in range(6):
        rng = np.random.default_rng(seed)
        mean = means(rng, 20, 54, n=200)
        counts = draw(rng, mean * wavering(rng, mean.shape, drift, 0.9), 20)
        (found,) = forecast(*inputs_of(city_with([counts[:, :48]])), 6)[1]
        y, summed = counts[:, 48:], counts[:, 48:].cumsum(1)
        cells.append((found.ahead.lower <= y) & (y <= found.ahead.upper))
        sums.append((found.sum_lower <= summed) & (summed <= found.sum_upper))
    for inside in (cells, sums):
        np.testing.assert_allclose(np.mean(inside, (0, 1)), 0.91, atol=0.05)
