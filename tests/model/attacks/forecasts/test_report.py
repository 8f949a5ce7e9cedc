from dataclasses import replace

import numpy as np
import pytest
import torch

from eupas.model.attacks.forecasts import report as reports
from eupas.model.attacks.forecasts import run
from eupas.model.errors import EupasError
from eupas.model.predictor import Predictor
from eupas.model.schemas.report import Report
from eupas.model.schemas.robustness import (
    FgsmRequest,
    NoiseRequest,
    PgdRequest,
    PushRequest,
    forecast_tasks,
)
from tests.model.attacks.forecasts.models import ask, model_of
from tests.model.forecast.panels import city_with, history_of, simulated


@pytest.fixture(scope="module")
def found(model):
    heard = []
    return ask(model, PgdRequest(nearest=1), heard.append), heard


def test_a_city_of_events_alone_gets_a_report_on_its_forecasts(model, found):
    report = found[0]
    assert not report.tasks and list(report.forecasts) == ["a", "b"]
    assert Report.model_validate_json(report.model_dump_json()) == report
    for name, task in report.forecasts.items():
        backtest = model.checkpoint.evaluation.targets[name].backtest
        assert task.clean.deviance == pytest.approx(backtest.model.deviance, 1e-12)
        assert (task.origins, task.horizon) == (backtest.origins, backtest.horizon)
        curve = [point.metrics.deviance for point in task.curve]
        assert curve[0] == task.clean.deviance and curve[3] == task.attacked.deviance
        assert (np.diff(curve) > 0).all()
        assert [trial.source for trial in task.trials] == ["gradient", "random", "search"]
        assert task.clean.top_changed == 0 < task.attacked.top_changed < task.most_top_changed
        assert task.most_moved[0].shift == max(task.shifts.values(), key=abs)
        assert task.summary.startswith("If, in the history, every count may be off by 10%, the")
    assert report.forecasts["a"].shifts["3"] == 0


def test_progress_rises_evenly_and_can_cancel(model, found):
    heard = found[1]
    assert heard == sorted(heard) and heard[-1] == 1 and np.diff(heard).max() < 0.1

    def cancel(fraction):
        if fraction > 0.001:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        ask(model, PgdRequest(steps=2000), cancel)


def test_a_forecast_does_not_depend_on_the_others(model, found):
    alone = ask(model, PgdRequest(nearest=1, tasks=["forecast:b"] * 2)).forecasts
    assert alone == {"b": found[0].forecasts["b"]}


def test_many_targets_share_attacks_and_say_so(model, found, monkeypatch):
    for module in (run, reports):
        monkeypatch.setattr(module, "MAX_ATTACKS", 1)
    shared = ask(model, PgdRequest(nearest=1)).forecasts
    for name, other in ("ab", "ba"):
        task, alone = shared[name], found[0].forecasts[name]
        assert (task.attacked_with, alone.attacked_with) == ([other], [])
        assert task.clean.deviance < task.attacked.deviance < alone.attacked.deviance
        assert "shared its attack with 1 other target," in task.summary
        assert task.top_flips is None and task.hot_spots == alone.hot_spots


@pytest.mark.parametrize("kind", [FgsmRequest, NoiseRequest])
def test_epsilon_zero_changes_nothing(model, kind):
    task = ask(model, kind(epsilon=0, steps=1, tasks=["forecast:a"], nearest=0)).forecasts["a"]
    assert task.attacked == task.clean and not task.most_moved and not task.gradients_misleading
    assert task.most_top_changed == 0 and "stays at" in task.summary
    assert task.hot_spots is task.top_flips is None


def test_losing_every_report_is_the_worst_noise(model):
    task = ask(model, NoiseRequest(epsilon=1, steps=1, nearest=0)).forecasts["a"]
    assert [point.epsilon for point in task.curve] == [0, 0.1, 0.3, 0.9, 1]
    assert task.source == "lost" and task.attacked.deviance > 5 * task.clean.deviance


def test_histories_of_different_spans_and_one_too_short_to_backtest():
    counts = simulated(targets=3, periods=3)[0]
    city = city_with(counts)
    shorter = {"b": history_of(counts[1, :, :2]), "c": history_of(counts[2, :, :1])}
    model = model_of(replace(city, histories={**city.histories, **shorter}))
    found = ask(model, FgsmRequest(slack=1, nearest=1)).forecasts
    assert list(found) == ["a", "b"]
    assert all(task.attacked.deviance > task.clean.deviance for task in found.values())
    with pytest.raises(EupasError, match="forecast:c"):
        ask(model, FgsmRequest(tasks=["forecast:c"]))


def test_what_a_request_covers(city, model):
    def covered(**fields):
        request = FgsmRequest(**fields)
        request.check(city)
        return request.count_tasks(city), request.forecast_targets(city)

    on_counts = ["crime", "checkin", "land_use"]
    assert covered() == (on_counts, ["crime", "checkin"])
    assert covered(tables=["trips"]) == (on_counts, [])
    assert covered(tasks=["forecast:checkin", "crime"]) == (["crime"], ["checkin"])
    clash = replace(city, targets={**city.targets, "forecast:crime": city.targets["crime"]})
    assert not forecast_tasks(clash).keys() & clash.targets.keys()
    events = model.checkpoint.city
    for request, asked in [
        (FgsmRequest(tasks=["a"]), events),
        (PushRequest(region_id=1), events),
        (FgsmRequest(), replace(events, histories={})),
    ]:
        with pytest.raises(EupasError, match="nothing to tamper with"):
            request.check(asked)


@pytest.mark.cuda
def test_cuda_agrees_with_the_cpu(model):
    on_gpu = replace(model, predictor=Predictor.restore(model.checkpoint, torch.device("cuda")))
    cpu, gpu = (ask(m, PgdRequest(slack=1, nearest=1)).forecasts["a"] for m in (model, on_gpu))
    assert gpu.clean == cpu.clean and gpu.hot_spots == cpu.hot_spots
    assert gpu.attacked.deviance == pytest.approx(cpu.attacked.deviance, 0.02)
