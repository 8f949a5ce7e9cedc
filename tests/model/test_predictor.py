import copy
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

from eupas.model.errors import EupasError
from eupas.model.predictor import Predictor
from eupas.model.storage.tree import split
from tests.conftest import CPU


def test_a_restored_predictor_gives_the_stored_answers(checkpoint, predictor):
    answer = predictor.clean
    np.testing.assert_allclose(answer.embedding, checkpoint.embeddings, atol=1e-4)
    for figure, values in vars(answer.targets.estimates()).items():
        np.testing.assert_allclose(values, getattr(checkpoint.estimates, figure), 1e-4)


def test_applying_it_fits_nothing_and_reads_inputs_by_name(checkpoint, predictor):
    fresh, counts = Predictor.restore(checkpoint, CPU), predictor.counts
    fresh(replace(counts, values={name: 3 * x for name, x in counts.values.items()}))
    backwards = replace(counts, values=dict(reversed(counts.values.items())))
    assert fresh(backwards).targets.median.equal(predictor.clean.targets.median)
    np.testing.assert_equal(split(fresh.stored()).arrays, split(checkpoint.predictor).arrays)


@pytest.mark.parametrize(
    "path",
    [
        ("weights", "features", "mix", "scaler", "scale"),
        ("weights", "features", "mix"),
        ("weights", "relations", "similarities", "table:pois", "idf"),
        ("weights", "encoder", "parameters", "h"),
        ("weights", "heads", "support", "linear volume"),
        ("regions", "flow_bases", "partners"),
        ("regions", "targets", "crime"),
    ],
)
def test_a_missing_weight_is_an_error(checkpoint, path):
    node = tree = copy.deepcopy(checkpoint.predictor)
    for key in path[:-1]:
        node = node[key]
    del node[path[-1]]
    with pytest.raises(EupasError, match="damaged"):
        Predictor.restore(replace(checkpoint, predictor=tree), CPU)


def test_gradients_match_finite_differences_and_are_finite_at_zero(predictor):
    clean, graphs = predictor.counts, predictor.graphs(predictor.counts)

    def total(values):
        return predictor(replace(clean, values=clean.values | values), graphs).targets.median.sum()

    for name, x in clean.values.items():
        zero, scale = torch.zeros_like(x).requires_grad_(), torch.tensor(1.0, requires_grad=True)
        assert torch.autograd.grad(total({name: zero}), zero)[0].isfinite().all()
        difference = (total({name: x * 1.01}) - total({name: x * 0.99})) / 0.02
        assert torch.autograd.grad(total({name: x * scale}), scale)[0] == pytest.approx(
            float(difference), rel=0.02, abs=0.5
        )


HOST = """
import random, warnings
import numpy, scipy.stats, sklearn.cluster, torch, torch._dynamo, torch_geometric, httpx, shapely
import sklearn.linear_model

def state():
    generators = torch.get_rng_state().tolist(), str(numpy.random.get_state()), random.getstate()
    return generators, list(warnings.filters), torch.get_num_threads(), torch.is_grad_enabled()

before = state()
from eupas.model.predictor import Predictor
from eupas.model.settings import settings_for
from eupas.training.datasets.synthetic import generate_city
from eupas.training.fit.trainer import train

cpu = torch.device("cpu")
with warnings.catch_warnings(action="error", category=UserWarning):
    for model, regions in (("eupas", 520), ("mvure", 20)):
        settings = settings_for(model, epochs=1, exact_regions=64)
        Predictor.restore(train(generate_city(regions), settings, cpu), cpu).clean
assert state() == before
"""


def test_training_and_loading_leave_the_host_program_alone():
    subprocess.run([sys.executable, "-c", HOST], check=True)
