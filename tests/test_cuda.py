"""The GPU must give the CPU's answers. `make gpu` runs these."""

import numpy as np
import pytest
import torch

from eupas.app.errors import ServiceError
from eupas.app.jobs.models import LoadedModels
from eupas.app.jobs.records import Task
from eupas.model.predictor import Predictor
from eupas.model.questions.registry import PGD
from eupas.model.schemas.robustness import PgdRequest
from eupas.model.settings import settings_for
from eupas.model.storage.checkpoint import load_checkpoint, save_checkpoint
from eupas.training.datasets.synthetic import generate_city
from eupas.training.fit import encoder
from eupas.training.fit.trainer import train
from tests import servers
from tests.conftest import CPU

pytestmark = pytest.mark.cuda
CUDA = torch.device("cuda")


@pytest.fixture(scope="module")
def on_gpu(checkpoint):
    return Predictor.restore(checkpoint, CUDA)


def test_a_cpu_checkpoint_answers_the_same_on_the_gpu(checkpoint, on_gpu):
    answer = on_gpu(on_gpu.counts)
    np.testing.assert_allclose(answer.embedding.cpu(), checkpoint.embeddings, atol=1e-3)
    np.testing.assert_allclose(
        answer.targets.mean.cpu(), checkpoint.estimates.prediction, rtol=1e-3
    )
    np.testing.assert_allclose(answer.targets.interval[1].cpu(), checkpoint.estimates.upper, 1e-3)


@pytest.mark.parametrize(
    ("model", "regions", "exact"),
    [("eupas", 120, 1024), ("eupas-paper", 120, 1024), ("mvure", 120, 1024), ("eupas", 600, 256)],
)
def test_given_the_same_draws_both_devices_train_the_same_model(model, regions, exact, monkeypatch):
    city, settings = generate_city(regions), settings_for(model, epochs=15, exact_regions=exact)
    monkeypatch.setattr(encoder, "_captured", lambda step, generator: step)
    real = {"rand": torch.rand, "randn": torch.randn}

    def trained(on):
        source = torch.Generator().manual_seed(0)
        for name, draw in real.items():

            def from_the_cpu(*shape, generator=None, device=CPU, draw=draw):
                return draw(*shape, generator=source).to(device)

            monkeypatch.setattr(torch, name, from_the_cpu)
        return train(city, settings, on)

    cpu, gpu = trained(CPU), trained(CUDA)
    assert np.linalg.norm(gpu.embeddings - cpu.embeddings) < 0.02 * np.linalg.norm(cpu.embeddings)
    assert (
        np.abs(gpu.estimates.prediction - cpu.estimates.prediction).mean()
        < 0.01 * cpu.estimates.prediction.mean()
    )


@pytest.mark.parametrize(("regions", "exact"), [(120, 1024), (600, 256)])
def test_a_gpu_checkpoint_answers_the_same_on_the_cpu(regions, exact, tmp_path):
    trained = train(generate_city(regions), settings_for(exact_regions=exact), CUDA)
    save_checkpoint(trained, tmp_path / "checkpoint")
    on_cpu = Predictor.restore(load_checkpoint(tmp_path / "checkpoint"), CPU)
    np.testing.assert_allclose(on_cpu.clean.targets.mean, trained.estimates.prediction, 2e-3, 0.05)
    for target in trained.evaluation.targets.values():
        assert target.random_folds.model.mae < target.random_folds.mean.mae / 2


@pytest.mark.parametrize("model", ["eupas", "mvure"])
def test_the_captured_step_trains_as_the_eager_one(city, model, monkeypatch):
    settings = settings_for(model, epochs=15)
    captured = train(city, settings, CUDA)
    monkeypatch.setattr(encoder, "_captured", lambda step, generator: step)
    np.testing.assert_allclose(
        captured.embeddings, train(city, settings, CUDA).embeddings, atol=0.01
    )


def test_a_server_on_the_gpu_answers_a_scenario_during_an_attack(checkpoint_dir):
    scenario = {"scenario": [{"region_id": 12, "table": "trips", "scale": 2}], "region_ids": [12]}
    with servers.serve(checkpoint_dir, device="cuda") as server:
        attack = server.http.post("/robustness/pgd?wait=0", json={"steps": 50})
        changed = servers.finished(server.http, server.http.post("/predict/crime", json=scenario))
        crime = servers.finished(server.http, attack)["tasks"]["crime"]
        assert changed["predictions"][0]["change"] > 0
        assert crime["attacked"]["mae"] > crime["clean"]["mae"]
        assert 'device="cuda"' in server.http.get("/metrics").text


def test_a_full_device_fails_one_job_and_runs_the_next(checkpoint):
    models = LoadedModels("cuda")
    models.load(checkpoint)
    task = Task.of(checkpoint.digest, PGD, PgdRequest(tasks=["crime"]))
    torch.cuda.empty_cache()
    torch.cuda.set_per_process_memory_fraction(0.0)
    try:
        with pytest.raises(ServiceError, match="out of memory on cuda"):
            models.compute(task, lambda done: torch.empty(2**28, device=CUDA))
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert b'"attacked"' in models.compute(task, lambda done: None)
