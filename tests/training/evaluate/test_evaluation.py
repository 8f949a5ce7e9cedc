from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error
from sklearn.model_selection import KFold

from eupas.model.analysis.scores import score
from eupas.model.data.neighbours import neighbour_matrix
from eupas.model.schemas.evaluation import Scores
from eupas.training.datasets.synthetic import generate_city
from eupas.training.evaluate.baselines import fold_mean, neighbours_mean
from eupas.training.evaluate.folds import FOLDS, random_folds, spatial_folds
from eupas.training.evaluate.moran import moran


def chain(n):
    return csr_array(np.eye(n, k=1) + np.eye(n, k=-1))


def test_scores_are_scikit_learns_over_the_known_values():
    y, predicted = np.random.default_rng(0).normal(size=(2, 20))
    metrics = {"mae": mean_absolute_error, "rmse": root_mean_squared_error, "r2": r2_score}
    expected = Scores(**{name: f(y[1:], predicted[1:]) for name, f in metrics.items()})
    y[0] = np.nan
    assert dict(score(y, predicted)) == pytest.approx(dict(expected))


def test_a_benchmarks_folds_are_the_papers_and_a_users_are_shuffled():
    city = generate_city(77)
    folds = random_folds(replace(city, benchmark=True))[:, 0]
    for number, (_, held_out) in enumerate(KFold(5).split(folds)):
        assert np.flatnonzero(folds == number).tolist() == held_out.tolist()
    assert np.count_nonzero(np.diff(random_folds(city)[:, 0])) > 40


@pytest.mark.parametrize("make", [random_folds, spatial_folds])
def test_folds_share_out_the_known_values_evenly(city, make):
    y = np.where(np.arange(60) < 15, city.targets["crime"], np.nan)
    folds = make(replace(city, targets={"y": y}, histories={}))[:, 0]
    assert np.bincount(folds).tolist() == [3] * FOLDS + [45]
    assert (folds[15:] == FOLDS).all()


def test_spatial_folds_keep_neighbours_together():
    city = generate_city(500)
    i, j = neighbour_matrix(city).nonzero()
    folds = spatial_folds(city)[:, 0]
    assert np.mean(folds[i] == folds[j]) > 0.85


def test_the_plain_means_use_no_held_out_value():
    y, fold = np.array([1.0, 3, 8, 12]), np.array([0, 0, 1, 1])
    assert fold_mean(y, fold).tolist() == [10, 10, 2, 2]
    assert neighbours_mean(chain(4), y, fold).tolist() == [10, 8, 3, 2]


def test_morans_i_of_known_patterns():
    alternating = moran(np.arange(40) % 2.0, chain(40))
    assert (alternating.i, alternating.p_value) == (pytest.approx(-1), 0.001)
    # z = (-1.5, -0.5, 0.5, 1.5) has the lag (-0.5, -0.5, 0.5, 0.5), so I = 2 / 5.
    assert moran(np.array([1, 2, 3, 4, np.nan]), chain(5)).i == pytest.approx(0.4)
    assert (
        moran(np.random.default_rng(0).normal(size=200), csr_array(np.eye(200, k=50))).p_value
        > 0.05
    )
    assert moran(np.ones(5), chain(5)) is None


@pytest.mark.parametrize("regions", [77, 300, 2100])
@pytest.mark.parametrize("skewed", [False, True])
def test_the_moran_test_rejects_one_time_in_twenty_though_downtown_errs_most(regions, skewed):
    city, rng = generate_city(regions), np.random.default_rng(0)
    near, km = neighbour_matrix(city), np.linalg.norm(city.geography.centres, axis=1)
    spread = np.exp(-5 * km / km.max())
    errors = rng.gamma(3, 1, (300, regions)) - 3 if skewed else rng.normal(size=(300, regions))
    rejected = [moran(spread * e, near).p_value <= 0.05 for e in errors]
    assert 0.02 <= np.mean(rejected) <= 0.08
    assert moran(spread * (errors[0] + near @ errors[0]), near).p_value <= 0.05
