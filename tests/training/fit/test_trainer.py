from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

from eupas.model.attacks.report import report
from eupas.model.data.city import City, Table
from eupas.model.errors import EupasError
from eupas.model.predictor import Predictor
from eupas.model.schemas.robustness import FgsmRequest
from eupas.model.settings import MODELS, settings_for
from eupas.model.storage.checkpoint import save_checkpoint
from eupas.training.datasets.synthetic import generate_city
from eupas.training.fit.trainer import train
from tests.conftest import CPU


def quick(city, model="eupas", **changes):
    return train(city, settings_for(model, **{"epochs": 4} | changes), CPU)


@pytest.fixture(scope="module")
def small():
    city = generate_city(30)
    return replace(city, targets={"crime": city.targets["crime"]}, histories={}, districts=None)


@pytest.mark.parametrize("exact", [1024, 16])
def test_the_seed_decides_the_checkpoint(small, tmp_path, exact):
    runs = [quick(small, seed=seed, exact_regions=exact) for seed in (1, 1, 2)]
    first, again, other = (save_checkpoint(run, tmp_path) for run in runs)
    assert first == again != other


@pytest.mark.parametrize("exact", [1024, 16])
@pytest.mark.parametrize("value", [1e6, 0, -5])
def test_a_known_value_reaches_no_embedding_nor_its_own_prediction(small, value, exact):
    crime = small.targets["crime"].copy()
    crime[7] = value
    changed = replace(small, targets={"crime": crime}, districts=tuple("abc" * 10))
    before, after = (quick(city, exact_regions=exact) for city in (small, changed))
    np.testing.assert_array_equal(after.embeddings, before.embeddings)
    for name in ("prediction", "median", "lower", "upper"):
        assert getattr(after.estimates, name)[7] == pytest.approx(
            getattr(before.estimates, name)[7], rel=1e-9
        )
    assert not np.allclose(after.estimates.prediction, before.estimates.prediction)


def test_every_model_differs_and_is_served_by_the_same_path(small):
    seen = set()
    for model in MODELS:
        checkpoint = quick(small, model, epochs=2)
        predictor = Predictor.restore(checkpoint, CPU)
        np.testing.assert_allclose(predictor.clean.targets.mean, checkpoint.estimates.prediction)
        seen.add(checkpoint.embeddings.tobytes())
    assert len(seen) == len(MODELS)


def test_divergence_is_an_error(small):
    with pytest.raises(EupasError, match="diverged"):
        quick(small, learning_rate=1e12)


def test_unknown_and_negative_values_are_predicted(city):
    truth = city.targets["checkin"] - 500
    checkpoint = quick(
        replace(city, targets={"net": np.where(np.arange(60) % 3, truth, np.nan)}, histories={})
    )
    assert np.corrcoef(checkpoint.estimates.prediction[::3, 0], truth[::3])[0, 1] > 0.8
    assert checkpoint.estimates.prediction.min() < 0
    assert checkpoint.evaluation.targets["net"].known == 40


def test_a_city_without_targets_gets_embeddings(small):
    checkpoint = quick(replace(small, targets={}))
    predictor = Predictor.restore(checkpoint, CPU)
    assert predictor.clean.targets.median.shape == (30, 0)
    assert np.isfinite(checkpoint.embeddings).all()


@settings(max_examples=15)
@given(
    st.integers(10, 40),
    st.sampled_from([1, 3, 300]),
    st.sampled_from([0.01, 0.3, 1]),
    st.sampled_from([1e-4, 1, 1e9]),
    st.sampled_from([16, 1024]),
)
def test_sparse_wide_tiny_or_huge_counts_give_finite_answers(n, categories, filled, scale, exact):
    rng = np.random.default_rng(n)

    def counts(*shape):
        values = rng.poisson(3, shape) * (rng.random(shape) < filled) * scale
        values.flat[0] = scale
        return values.astype(float)

    table = Table(tuple(map(str, range(categories))), counts(n, categories))
    target = np.r_[0, counts(n - 1)]
    city = City(
        "c", tuple(map(str, range(n))), csr_array(counts(n, n)), {"t": table}, {"y": target}
    )
    checkpoint = quick(city, exact_regions=exact)
    assert np.isfinite(checkpoint.embeddings).all()
    assert (checkpoint.estimates.lower >= 0).all()
    assert (checkpoint.estimates.lower <= checkpoint.estimates.prediction).all()
    assert (checkpoint.estimates.prediction <= checkpoint.estimates.upper).all()
    assert checkpoint.estimates.prediction.max() < 100 * target.max()


def test_the_defence_also_helps_a_head_with_many_regions():
    city = generate_city(1500)
    city = replace(
        city, targets={"y": city.targets["checkin"]}, histories={}, geography=None, districts=None
    )

    def attacked(defence):
        checkpoint = quick(city, defence=defence)
        found = report(checkpoint, Predictor.restore(checkpoint, CPU), FgsmRequest(tasks=["y"]))
        return found.tasks["y"].attacked.mae

    assert attacked(None) < attacked(0)
