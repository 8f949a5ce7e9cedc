"""The default model on the real cities, for one seed. The benchmark takes five."""

import numpy as np
import pytest

from benchmarks.calibration import AIRPORT, holds, with_a_block_hidden, with_a_busy_airport
from benchmarks.embeddings import regress
from benchmarks.real_cities import new_york
from eupas.model.analysis.predictions import predict
from eupas.model.analysis.scores import score
from eupas.model.attacks.report import report
from eupas.model.predictor import Predictor
from eupas.model.schemas.prediction import PredictRequest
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


@pytest.fixture(scope="module")
def york():
    return train(new_york(needs.shared("samples/nyc")), settings_for(), CPU)


@pytest.mark.parametrize("name", GOALS)
def test_served_predictions_and_intervals(trained, name):
    checkpoint = trained[name]
    for column, target in enumerate(checkpoint.evaluation.targets.values()):
        prediction = checkpoint.estimates.median[:, column]
        mae = np.abs(prediction - checkpoint.city.observed[:, column]).mean()
        assert mae == pytest.approx(target.random_folds.model.mae)
        assert mae <= GOALS[name][column]
        assert mae < target.random_folds.ridge.mae
        assert 0.85 <= target.coverage <= 0.96 + 0.5 / len(prediction)
        width = (checkpoint.estimates.upper - checkpoint.estimates.lower)[:, column]
        usual = ~checkpoint.estimates.extrapolated[:, column]
        assert np.corrcoef(width[usual], prediction[usual])[0, 1] > 0.8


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


def test_phantom_records_are_resisted_and_no_gradient_is_masked(trained, york):
    def attacked(checkpoint):
        request = PgdRequest(tasks=["crime"], slack=1, steps=12, restarts=0)
        crime = report(checkpoint, Predictor.restore(checkpoint, CPU), request).tasks["crime"]
        assert not crime.gradients_misleading
        return crime.clean.mae, crime.attacked.mae

    clean, harmed = attacked(trained["manhattan"])
    assert clean <= 51 and harmed <= 82
    clean, harmed = attacked(york)
    assert harmed - clean <= (134.7 - 34.8) / 2


def test_the_approximations_for_large_cities_cost_under_three_percent(trained, manhattan):
    sampled = train(manhattan, settings_for(exact_regions=179), CPU).evaluation.targets
    for name, exact in trained["manhattan"].evaluation.targets.items():
        assert sampled[name].random_folds.model.mae < 1.03 * exact.random_folds.model.mae


def test_totals_add_up_and_their_intervals_hold(trained, york):
    totals = [
        predict(checkpoint, PredictRequest(target=target)).total
        for checkpoint in (*trained.values(), york)
        for target in checkpoint.city.targets
    ]
    assert np.mean([t.prediction / t.observed for t in totals]) == pytest.approx(1, abs=0.03)
    assert sum(t.lower <= t.observed <= t.upper for t in totals) >= 5
    assert np.median([(t.upper - t.lower) / t.observed for t in totals]) < 0.2


def test_a_part_of_chicago_with_no_records(trained):
    whole = trained["chicago"]
    crime = whole.evaluation.targets["crime"].spatial_folds
    assert crime.model.mae < crime.ridge.mae
    hidden = with_a_block_hidden(whole.city)
    for name in whole.city.targets:
        covered = [holds(model, name, row) for model, rows in hidden for row in rows[:, None]]
        assert 0.86 <= np.mean(covered) <= 0.96


def test_an_airport_is_flagged_and_its_interval_holds(trained):
    city = trained["chicago"].city
    airport = np.arange(len(city)) == city.row(AIRPORT)
    found = with_a_busy_airport(city).of_target("crime")
    assert found.extrapolated[airport] and found.extrapolated.mean() <= 0.1
    assert found.lower[airport] <= city.targets["crime"][airport] <= found.upper[airport]
    assert found.prediction[airport] < city.targets["crime"].max()
    assert np.abs(found.median - city.targets["crime"])[~airport].mean() < 70
