from dataclasses import asdict, replace
from datetime import date

import numpy as np
import pytest
import torch

from benchmarks.forecasts import Trial, places_of
from benchmarks.real_cities import PANELS, built
from eupas.model.forecast.calendar import CALENDARS, backtest_origins
from eupas.model.forecast.panel import Panel
from eupas.model.predictor import Predictor
from eupas.model.settings import settings_for
from eupas.model.storage.checkpoint import load_checkpoint, save_checkpoint
from eupas.training.fit.forecasts import fit_forecasts
from eupas.training.fit.trainer import train
from tests import needs
from tests.conftest import CPU
from tests.model.forecast.panels import city_with, history_of, simulated

COUNTS = simulated(n=60)[0]


def trained(city):
    return train(city, settings_for("eupas", epochs=5), CPU)


def with_histories(city, counts):
    """The generated city's inputs, with these targets in the place of its own."""
    own = city_with(counts)
    return replace(city, targets=own.targets, kinds=own.kinds, histories=own.histories)


@pytest.fixture(scope="module")
def fitted(city):
    return trained(with_histories(city, COUNTS))


def test_changing_the_future_changes_no_backtest_forecast(city, fitted):
    origins, window = backtest_origins("month", COUNTS.shape[2])
    changed = COUNTS.copy()
    changed[..., origins[1] :] = 7 * COUNTS[::-1, ::-1, origins[1] :]
    for name, found in trained(with_histories(city, changed)).forecasts.items():
        before = fitted.forecasts[name].backtest
        for old, new in zip(vars(before).values(), vars(found.backtest).values(), strict=True):
            np.testing.assert_array_equal(new[:, : 2 * window], old[:, : 2 * window])
        assert (found.backtest.mean != before.mean)[:, 2 * window :].all()


def test_a_backtest_forecast_is_that_of_a_city_cut_off_at_its_origin(city, fitted):
    origins, window = backtest_origins("month", COUNTS.shape[2])
    for name, found in trained(with_histories(city, COUNTS[..., : origins[0]])).forecasts.items():
        for part, past in vars(fitted.forecasts[name].backtest).items():
            ahead = getattr(found.ahead, part)
            np.testing.assert_allclose(ahead[:, :window], past[:, :window], rtol=1e-4)


def test_a_saved_checkpoint_has_the_same_forecasts_and_forecaster(fitted, tmp_path):
    save_checkpoint(fitted, tmp_path / "checkpoint")
    loaded = load_checkpoint(tmp_path / "checkpoint")
    predictor = Predictor.restore(loaded, CPU)
    means = predictor.forecast(predictor.counts, Panel.of(loaded.city, ["a", "b"], CPU))
    assert loaded.evaluation == fitted.evaluation
    for mean, (name, found) in zip(means, fitted.forecasts.items(), strict=True):
        np.testing.assert_equal(asdict(loaded.forecasts[name]), asdict(found))
        np.testing.assert_allclose(mean, found.ahead.mean, rtol=1e-5)


def test_gradients_reach_the_history_and_the_inputs(fitted):
    predictor, panel = Predictor.restore(fitted, CPU), Panel.of(fitted.city, ["a", "b"], CPU)
    leaves = [x.requires_grad_() for x in (panel.values, *predictor.counts.values.values())]
    mean = predictor.forecast(predictor.counts, panel)
    for slope in torch.autograd.grad(mean[0, 3].sum(), leaves):
        assert slope.isfinite().all() and slope.any()


@pytest.mark.parametrize(
    ("period", "periods"), [("day", 20), ("week", 5), ("month", 1), ("quarter", 3), ("year", 2)]
)
def test_regions_and_one_kind_of_event_are_enough(period, periods, tmp_path):
    city = city_with(COUNTS[:1, :, :periods], period, unknown=[0])
    city = replace(city, geography=replace(city.geography, wkb=(b"",) * len(city)))
    save_checkpoint(trained(city), tmp_path / "checkpoint")
    loaded = load_checkpoint(tmp_path / "checkpoint")
    found, scores = loaded.forecasts["a"], loaded.evaluation.targets["a"].backtest
    assert found.ahead.mean.shape == (60, CALENDARS[period].horizon)
    assert found.ahead.mean[:, 0].sum() == pytest.approx(COUNTS[0, 1:, periods - 1].sum(), rel=0.3)
    assert (found.backtest is None) == (scores is None) == (periods == 1)


def test_targets_with_different_spans_each_go_on_from_their_own_end(fitted):
    early = history_of(10 * COUNTS[1, :, :8], date(2010, 1, 1))
    city = replace(fitted.city, histories={**fitted.city.histories, "b": early})
    progress = []
    predictor, found = fit_forecasts(city, Predictor.restore(fitted, CPU), progress.append)
    assert [span.targets for span in predictor.weights.forecasters.spans] == [("a",), ("b",)]
    assert [found[name].backtest.mean.shape[1] for name in "ab"] == [12, 4]
    assert found["b"].ahead.mean[:, 0].sum() == pytest.approx(early.counts[:, -1:].sum(), rel=0.2)
    assert progress == sorted(progress) and progress[-1] <= 1


@pytest.mark.cuda
def test_the_gpu_fits_the_cpus_forecasts(fitted):
    on_gpu = Predictor.restore(fitted, torch.device("cuda"))
    for name, found in fit_forecasts(fitted.city, on_gpu, lambda _: None)[1].items():
        on_cpu = fitted.forecasts[name]
        for ours, theirs in ((found.ahead, on_cpu.ahead), (found.backtest, on_cpu.backtest)):
            np.testing.assert_allclose(ours.mean, theirs.mean, rtol=5e-3)
            np.testing.assert_allclose(ours.upper, theirs.upper, atol=1)


def test_st_louis_is_forecast_better_than_by_last_years_mean():
    text, *protocol = PANELS["St. Louis tracts"]
    city = built(text, needs.shared("history").parent)
    checkpoint = train(city, settings_for("eupas"), CPU)
    scores = [target.backtest for target in checkpoint.evaluation.targets.values()]
    assert np.mean([s.last_year_mean.deviance for s in scores]) == pytest.approx(1.617, abs=0.005)
    assert np.mean([s.model.deviance for s in scores]) < 1.45
    assert min(s.model.coverage for s in scores) > 0.88
    benchmarked = Trial(city, *protocol).eupas(places_of(city))[0].mean
    means = [found.backtest.mean for found in checkpoint.forecasts.values()]
    np.testing.assert_allclose(benchmarked, means, rtol=1e-4)
