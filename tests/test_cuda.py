"""The GPU must give the CPU's answers. `make gpu` runs these."""

import numpy as np
import pytest
import torch

from model.attacks.report import report
from model.checkpoint import load_checkpoint, save_checkpoint
from model.explanation import explain
from model.predictor import Predictor
from model.questions.explanation import ExplanationRequest
from model.questions.prediction import PredictRequest
from model.questions.robustness import FgsmRequest, NoiseRequest, PgdRequest
from model.scenario import simulate
from model.settings import settings_for
from tests.conftest import CPU
from training import encoder_training
from training.synthetic import generate_city
from training.trainer import train

pytestmark = pytest.mark.cuda
CUDA = torch.device("cuda")


@pytest.fixture(scope="module")
def on_gpu(checkpoint):
    return Predictor.restore(checkpoint, CUDA)


def test_a_cpu_checkpoint_answers_the_same_on_the_gpu(checkpoint, on_gpu):
    answer = on_gpu(on_gpu.counts)
    np.testing.assert_allclose(answer.embedding.cpu(), checkpoint.embeddings, atol=1e-3)
    np.testing.assert_allclose(answer.prediction.cpu(), checkpoint.prediction, rtol=1e-3)
    np.testing.assert_allclose(on_gpu.interval(answer.prediction)[1].cpu(), checkpoint.upper, 1e-3)


@pytest.mark.parametrize(
    ("model", "regions", "exact"),
    [("eupas", 120, 1024), ("eupas-paper", 120, 1024), ("mvure", 120, 1024), ("eupas", 600, 256)],
)
def test_a_gpu_checkpoint_is_as_accurate_and_opens_on_the_cpu(model, regions, exact, tmp_path):
    city, settings = generate_city(regions), settings_for(model, epochs=80, exact_regions=exact)
    save_checkpoint(train(city, settings, CUDA), tmp_path / "checkpoint")
    checkpoint = load_checkpoint(tmp_path / "checkpoint")
    on_cpu = Predictor.restore(checkpoint, CPU)
    np.testing.assert_allclose(on_cpu(on_cpu.counts).prediction, checkpoint.prediction, 2e-3, 0.05)
    for name, expected in train(city, settings, CPU).evaluation.targets.items():
        found = checkpoint.evaluation.targets[name].random_folds.model.mae
        assert found == pytest.approx(expected.random_folds.model.mae, rel=0.1)


@pytest.mark.parametrize("model", ["eupas", "mvure"])
def test_the_captured_step_trains_as_the_eager_one(city, model, monkeypatch):
    settings = settings_for(model, epochs=15)
    captured = train(city, settings, CUDA)
    monkeypatch.setattr(encoder_training, "_captured", lambda step, generator: step)
    np.testing.assert_allclose(
        captured.embeddings, train(city, settings, CUDA).embeddings, atol=0.01
    )


def test_scenarios_agree(checkpoint, predictor, on_gpu):
    edits = [
        {"region_id": "12", "table": "pois", "category": "bar", "add": 10},
        {"region_id": "12", "table": "trips", "scale": 1.2},
    ]
    request = PredictRequest(target="crime", scenario=edits)
    cpu, gpu = (simulate(checkpoint, p, request).predictions for p in (predictor, on_gpu))
    assert [p.prediction for p in gpu] == pytest.approx([p.prediction for p in cpu], rel=1e-3)


def test_explanations_agree(checkpoint, predictor, on_gpu):
    request = ExplanationRequest(region_id="12", target="crime")
    cpu, gpu = (explain(checkpoint, p, request) for p in (predictor, on_gpu))
    assert gpu.baseline == pytest.approx(cpu.baseline, rel=1e-3)


@pytest.mark.parametrize("request_", [FgsmRequest(), PgdRequest(slack=0.5), NoiseRequest()])
def test_attacks_agree(checkpoint, predictor, on_gpu, request_):
    cpu, gpu = (report(checkpoint, p, request_).tasks for p in (predictor, on_gpu))
    for name in checkpoint.city.targets:
        assert gpu[name].clean == cpu[name].clean
        assert gpu[name].attacked.mae == pytest.approx(cpu[name].attacked.mae, rel=0.02)
