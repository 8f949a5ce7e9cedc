"""A generated city and its checkpoint in each released format. They are never rewritten."""

from pathlib import Path

import numpy as np
import pytest

from eupas.model.predictor import Predictor
from eupas.model.storage import store
from eupas.model.storage.checkpoint import load_checkpoint
from eupas.model.storage.city import load_city, pack_city
from tests.conftest import CPU

pytestmark = pytest.mark.parametrize(
    "folder",
    [Path(__file__).parent / "formats" / str(v) for v in range(1, store.FORMAT_VERSION + 1)],
    ids=lambda folder: folder.name,
)


def test_the_city_opens_whole(folder):
    stored = store.read(folder / "city", "city")[0]
    for city in (load_city(folder / "city"), load_checkpoint(folder / "checkpoint").city):
        assert (len(city), list(city.targets)) == (12, ["crime", "checkin"])
        np.testing.assert_equal(pack_city(city).arrays, dict(stored.arrays))


def test_the_model_still_computes_the_answers_that_it_stored(folder):
    checkpoint = load_checkpoint(folder / "checkpoint")
    predictor = Predictor.restore(checkpoint, CPU)
    answer = predictor(predictor.counts)
    np.testing.assert_allclose(answer.embedding, checkpoint.embeddings, atol=1e-3)
    found = [answer.prediction, *predictor.interval(answer.prediction)]
    np.testing.assert_allclose(
        found, [checkpoint.prediction, checkpoint.lower, checkpoint.upper], 1e-3
    )
