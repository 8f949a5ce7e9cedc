"""Targets of awkward shapes on a generated city, where the true means are known."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from eupas.model.analysis.totals import total
from eupas.model.data.city import COUNTED, TargetKind
from eupas.model.settings import settings_for
from eupas.training.datasets.synthetic import generate_city
from eupas.training.fit.trainer import train
from tests.conftest import CPU

N = 400
SHARE = TargetKind(False, (0, 100))


@pytest.fixture(scope="module")
def trained():
    city, rng = generate_city(N), np.random.default_rng(0)
    busy = np.log(city.targets["checkin"])
    busy = (busy - busy.mean()) / busy.std()
    targets = {
        "skewed": (rng.poisson(20 * rng.lognormal(busy, 0.5)), COUNTED),
        "rare": (rng.poisson(0.15 * np.exp(1.2 * busy)), COUNTED),
        "withdrawn": (np.r_[-1, rng.poisson(3 * np.exp(busy))[1:]], COUNTED),
        "near_ceiling": (100 * expit(rng.normal(3 + busy, 0.7)), SHARE),
        "both_ends": (np.round(100 * expit(rng.normal(3 * busy, 1))), SHARE),
        "signed": (rng.normal(30 * busy, 10), TargetKind(True)),
        "once": (5 * (np.arange(N) == 7), COUNTED),
    }
    city = replace(
        city,
        targets={name: y.astype(float) for name, (y, _) in targets.items()},
        kinds={name: kind for name, (_, kind) in targets.items()},
    )
    return train(city, settings_for(epochs=10), CPU)


@pytest.mark.parametrize(
    "name", ["skewed", "rare", "withdrawn", "near_ceiling", "both_ends", "signed"]
)
def test_intervals_hold_and_expected_values_are_unbiased(trained, name):
    y, found = trained.city.targets[name], trained.of_target(name)
    assert 0.86 <= trained.evaluation.targets[name].coverage <= 0.95
    assert abs(found.prediction.mean() - y.mean()) < 0.05 * y.std()
    high = found.prediction > np.median(found.prediction)
    for half in (high, ~high):
        assert np.mean(((found.lower <= y) & (y <= found.upper))[half]) > 0.8
        assert abs(found.prediction[half].mean() - y[half].mean()) < 0.1 * y.std()


def test_every_figure_keeps_to_its_range(trained):
    for name in trained.city.targets:
        found = trained.of_target(name)
        figures = np.stack([found.lower, found.median, found.prediction, found.upper])
        assert np.isfinite(figures).all()
        assert (found.lower <= figures).all() and (figures <= found.upper).all()
        assert (figures.min() < 0) == (name == "signed")
        assert figures.max() <= (trained.city.kind(name).range or [0, np.inf])[1]


def test_a_fold_that_saw_only_zeros_predicts_zero(trained):
    assert trained.of_target("once").upper[7] == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("name", ["skewed", "rare", "withdrawn", "signed"])
@pytest.mark.parametrize("size", [10, 60])
def test_the_intervals_of_sums_hold(trained, name, size):
    rng, found = np.random.default_rng(0), trained.of_target(name)
    sums = [total(trained, name, found, rng.choice(N, size, replace=False)) for _ in range(500)]
    assert 0.83 <= np.mean([s.lower <= s.observed <= s.upper for s in sums]) <= 0.97
