from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import torch

from eupas.model.analysis.scenario import simulate
from eupas.model.attacks import scope as scopes
from eupas.model.attacks.noise import lost_records, poisson_noise
from eupas.model.attacks.push import push
from eupas.model.attacks.report import report
from eupas.model.predictor import Predictor
from eupas.model.schemas.prediction import Edit, PredictRequest
from eupas.model.schemas.report import Report
from eupas.model.schemas.robustness import FgsmRequest, NoiseRequest, PgdRequest, PushRequest
from eupas.model.settings import settings_for
from eupas.training.fit.trainer import train

CPU = torch.device("cpu")


def test_a_report_says_how_to_repeat_it(checkpoint, predictor, city):
    first = report(checkpoint, predictor, PgdRequest(seed=7, slack=0.5))
    assert (first.checkpoint, first.parameters.seed) == (checkpoint.digest, 7)
    assert "0.1 c + 0.5" in first.threat_model and first.synthetic
    assert Report.model_validate_json(first.model_dump_json()) == first
    crime = first.tasks["crime"]
    assert [point.epsilon for point in crime.curve] == [0, 0.025, 0.05, 0.1, 0.2]
    assert [trial.source for trial in crime.trials] == ["gradient", "random", "search"]
    assert tuple(crime.shifts) == city.ids
    assert crime.most_moved[0].shift == max(crime.shifts.values(), key=abs)
    assert sum(table.share for table in crime.tables) == pytest.approx(1)
    with ThreadPoolExecutor(2) as pool:
        again = [pool.submit(report, checkpoint, predictor, first.parameters) for _ in range(2)]
    assert [future.result() for future in again] == [first, first]


def test_a_task_does_not_depend_on_the_others(checkpoint, predictor):
    alone = report(checkpoint, predictor, PgdRequest(tasks=["checkin", "checkin"])).tasks
    both = report(checkpoint, predictor, PgdRequest(tasks=["crime", "checkin"])).tasks
    assert alone == {"checkin": both["checkin"]}


def test_a_target_named_land_use_keeps_its_own_task(checkpoint, predictor, city):
    targets = dict(zip(["land_use", "target:land_use"], city.targets.values(), strict=True))
    renamed = replace(checkpoint, city=replace(city, targets=targets, histories={}))
    heads, regions = predictor.weights.heads, predictor.regions.targets
    targets, regions = (
        dict(zip(renamed.city.targets, part.values(), strict=True))
        for part in (heads.targets, regions)
    )
    predictor = predictor.with_heads(replace(heads, targets=targets), regions)
    tasks = report(renamed, predictor, FgsmRequest()).tasks
    assert {name: task.target for name, task in tasks.items()} == {
        "target:target:land_use": "land_use",
        "target:land_use": "target:land_use",
        "land_use": None,
    }


def test_unknown_values_are_left_out_of_the_error(checkpoint, predictor, city):
    crime = np.where(np.arange(len(city)) % 2, np.nan, city.targets["crime"])
    partial = replace(checkpoint, city=replace(city, targets={**city.targets, "crime": crime}))
    task = report(partial, predictor, PgdRequest(tasks=["crime"])).tasks["crime"]
    assert task.clean.mae == pytest.approx(
        np.nanmean(abs(checkpoint.estimates.median[:, 0] - crime))
    )
    assert task.attacked.mae > task.clean.mae and task.source == "gradient"


@pytest.mark.parametrize("model", ["eupas", "mvure"])
def test_a_city_with_no_targets_map_or_districts(city, model):
    bare = replace(city, targets={}, histories={}, geography=None, districts=None)
    trained = train(bare, settings_for(model, epochs=5), CPU)
    tasks = report(trained, Predictor.restore(trained, CPU), PgdRequest(epsilon=1)).tasks
    assert list(tasks) == ["land_use"]
    assert tasks["land_use"].attacked.nmi is None
    assert tasks["land_use"].attacked.nmi_to_clean < tasks["land_use"].clean.nmi_to_clean


@pytest.mark.parametrize(
    "question",
    [
        PgdRequest(epsilon=10, slack=1000, k=60),
        FgsmRequest(epsilon=5e-324, k=2),
        NoiseRequest(epsilon=1, steps=1),
    ],
)
def test_the_bounds_of_a_request_give_finite_figures(checkpoint, predictor, question):
    tasks = report(checkpoint, predictor, question).tasks
    assert np.isfinite([*tasks["crime"].attacked.model_dump().values()]).all()


@pytest.mark.parametrize("question", [PgdRequest(), FgsmRequest(slack=1), NoiseRequest()])
def test_progress_rises_evenly_to_one(checkpoint, predictor, question):
    heard = []
    report(checkpoint, predictor, question, heard.append)
    assert heard == sorted(heard) and heard[-1] == 1
    assert np.diff(heard).max() < 0.1 and heard.count(0.99) < 3


def test_progress_can_cancel(checkpoint, predictor):
    def cancel(fraction):
        if fraction > 0.001:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        report(checkpoint, predictor, PgdRequest(steps=2000), cancel)


def test_noise_follows_its_share(city, predictor):
    generator = torch.Generator().manual_seed(0)
    scope = scopes.Scope.of(city, predictor.counts, None, None, generator)
    assert scope.counts.pairs.shape[1] == len(city) ** 2
    added = (poisson_noise(scope, 0.3, generator) - scope.clean) / scope.record
    assert float(added.mean()) == pytest.approx(0.3, abs=0.03)
    assert float((added > 0).float().mean()) == pytest.approx(0.3 * (1 - np.exp(-1)), abs=0.02)
    kept = lost_records(scope, 0.3, generator)
    assert float(kept.sum() / scope.clean.sum()) == pytest.approx(0.7, abs=0.01)
    counted = kept[scope.record == 1]
    assert counted.equal(counted.round()) and (kept <= scope.clean).all()


def test_a_large_city_samples_its_phantom_pairs(checkpoint, predictor, city, monkeypatch):
    monkeypatch.setattr(scopes, "MAX_PHANTOM_PAIRS", 100)
    pairs = scopes.Scope.of(city, predictor.counts, None, None, torch.Generator()).counts.pairs
    assert city.trips.nnz < pairs.shape[1] == pairs.unique(dim=1).shape[1] < len(city) ** 2
    request = FgsmRequest(slack=1, tasks=["crime"])
    assert "random sample" in report(checkpoint, predictor, request).threat_model


def test_a_push_goes_further_than_scaling_the_region(checkpoint, predictor, city):
    found = push(checkpoint, predictor, PushRequest(region_id=7, targets=["crime"])).targets[
        "crime"
    ]
    assert found.prediction == checkpoint.estimates.prediction[7, 0]
    for scale in (0.9, 1.1):
        edits = [Edit(region_id=7, table=name, scale=scale) for name in ("trips", *city.tables)]
        request = PredictRequest(target="crime", region_ids=[7], scenario=edits)
        scaled = simulate(checkpoint, predictor, request).predictions[0].prediction
        assert found.lowest < scaled < found.highest


@pytest.mark.cuda
@pytest.mark.parametrize("question", [PgdRequest(slack=1), NoiseRequest()])
def test_cuda_agrees_with_the_cpu(checkpoint, predictor, question):
    on_gpu = Predictor.restore(checkpoint, torch.device("cuda"))
    cpu, gpu = (report(checkpoint, p, question).tasks["crime"] for p in (predictor, on_gpu))
    assert gpu.clean == cpu.clean
    assert gpu.attacked.mae == pytest.approx(cpu.attacked.mae, 0.01)
