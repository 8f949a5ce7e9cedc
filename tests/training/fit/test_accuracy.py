"""The default model on the real cities, for one seed. The benchmark takes five."""

import numpy as np
import pytest

from benchmarks.embeddings import regress
from eupas.model.analysis.scores import score
from eupas.model.attacks.report import report
from eupas.model.predictor import Predictor
from eupas.model.schemas.robustness import PgdRequest
from eupas.model.settings import settings_for
from eupas.model.storage.checkpoint import load_checkpoint
from eupas.training.datasets.benchmarks import fetch_city
from eupas.training.evaluate.folds import random_folds
from eupas.training.fit.trainer import train
from tests import needs
from tests.conftest import CPU

GOALS = {"manhattan": (52, 175, 1180), "chicago": (61, 900, 128)}


@pytest.fixture(scope="module")
def trained(manhattan_dir):
    chicago = fetch_city("chicago", str(needs.shared("benchmarks")))
    return {
        "manhattan": load_checkpoint(manhattan_dir),
        "chicago": train(chicago, settings_for(), CPU),
    }


@pytest.mark.parametrize("name", GOALS)
def test_served_predictions_and_intervals(trained, name):
    checkpoint = trained[name]
    for column, target in enumerate(checkpoint.evaluation.targets.values()):
        prediction = checkpoint.prediction[:, column]
        mae = np.abs(prediction - checkpoint.city.observed[:, column]).mean()
        assert mae == pytest.approx(target.random_folds.model.mae)
        assert mae <= GOALS[name][column]
        assert mae < target.random_folds.ridge.mae
        assert 0.85 <= target.coverage <= 0.96 + 0.5 / len(prediction)
        width = (checkpoint.upper - checkpoint.lower)[:, column]
        assert np.corrcoef(width, prediction)[0, 1] > 0.8


def test_the_embedding_alone_beats_the_paper_under_its_own_regression(trained):
    city, embeddings = trained["manhattan"].city, trained["manhattan"].embeddings
    for name, published in (("crime", 58.56), ("checkin", 251.7)):
        y = city.targets[name]
        assert score(y, regress("Ridge", embeddings, y, random_folds(city)[:, 0])).mae <= published


def test_land_use_beats_the_published_hrep(trained):
    evaluation = trained["manhattan"].evaluation
    assert evaluation.clusters == 12
    assert evaluation.land_use.nmi > 0.80
    assert evaluation.land_use.ari > 0.65


def test_the_defence_holds_under_a_long_attack(trained):
    checkpoint = trained["manhattan"]
    request = PgdRequest(tasks=["crime", "checkin"], steps=20, restarts=1)
    tasks = report(checkpoint, Predictor.restore(checkpoint, CPU), request).tasks
    assert tasks["crime"].attacked.mae <= 70
    assert tasks["checkin"].attacked.mae <= 235


def test_the_approximations_for_large_cities_cost_under_three_percent(trained, manhattan):
    sampled = train(manhattan, settings_for(exact_regions=179), CPU).evaluation.targets
    for name, exact in trained["manhattan"].evaluation.targets.items():
        assert sampled[name].random_folds.model.mae < 1.03 * exact.random_folds.model.mae
