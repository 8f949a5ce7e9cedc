"""Generated cities and checkpoints that format 1's release wrote. They are never rewritten.

`scenarios.json` holds what that release answered.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from eupas.app.catalog import Catalog
from eupas.model.analysis.predictions import predict
from eupas.model.analysis.scenario import simulate
from eupas.model.errors import EupasError
from eupas.model.predictor import Predictor
from eupas.model.schemas.prediction import PredictRequest
from eupas.model.storage import store
from eupas.model.storage.checkpoint import load_checkpoint, save_checkpoint
from eupas.model.storage.city import load_city
from tests.conftest import CPU

FOLDER = Path(__file__).parent / "formats" / "1"
CHECKPOINTS = sorted(p.name for p in FOLDER.iterdir() if p.is_dir() and p.name != "city")
SCENARIOS = json.loads((FOLDER / "scenarios.json").read_text())


@pytest.fixture(params=["as released", "saved again"])
def load(request, tmp_path):
    def load(name):
        checkpoint = load_checkpoint(FOLDER / name)
        if request.param == "as released":
            return checkpoint
        save_checkpoint(checkpoint, tmp_path)
        return load_checkpoint(tmp_path)

    return load


def test_the_city_opens_whole(load):
    stored = store.read(FOLDER / "city", "city")[0]
    meta, arrays = stored.meta, stored.arrays
    for city in (load_city(FOLDER / "city"), load("checkpoint").city):
        assert list(city.targets) == ["crime", "checkin"]
        assert (city.name, city.credit, city.synthetic) == (meta["name"], meta["credit"], True)
        for part in ("ids", "names", "districts"):
            assert list(getattr(city, part)) == meta[part]
        tables = [{"name": k, "categories": list(t.categories)} for k, t in city.tables.items()]
        assert tables == meta["tables"]
        found = {
            "trips.counts": city.trips.data,
            "trips.indices": city.trips.indices,
            "trips.indptr": city.trips.indptr,
            "targets": city.observed,
            "shapes.wkb": list(b"".join(city.geography.wkb)),
            "shapes.ends": np.cumsum([len(wkb) for wkb in city.geography.wkb]),
            **{f"tables.{i}": table.counts for i, table in enumerate(city.tables.values())},
            **{f"shapes.{k}": getattr(city.geography, k) for k in ("centres", "areas", "borders")},
        }
        np.testing.assert_equal(found, dict(arrays))


@pytest.mark.parametrize("name", CHECKPOINTS)
def test_the_model_still_computes_the_answers_that_it_stored(load, name):
    released, checkpoint = store.read(FOLDER / name, "checkpoint")[0].arrays, load(name)
    answer = Predictor.restore(checkpoint, CPU).clean
    for embeddings in (answer.embedding, checkpoint.embeddings):
        np.testing.assert_allclose(embeddings, released["embeddings"], atol=1e-3)
    expected = [released[figure] for figure in ("prediction", "lower", "upper")]
    stored, computed = checkpoint.estimates, answer.targets.estimates()
    np.testing.assert_equal([stored.median, stored.lower, stored.upper], expected)
    for figure, values in vars(stored).items():
        np.testing.assert_allclose(getattr(computed, figure), values, 1e-3, err_msg=figure)


def test_the_prediction_is_the_expected_value_and_has_no_total(load):
    answer = predict(load("sampled"), PredictRequest(target="crime.2024"))
    assert all(row.prediction > row.median for row in answer.predictions)
    assert answer.total is None


@pytest.mark.parametrize("name", SCENARIOS)
def test_a_scenario_gets_the_answer_that_it_got(load, name):
    checkpoint = load(name)
    predictor = Predictor.restore(checkpoint, CPU)
    for case in SCENARIOS[name]:
        request = PredictRequest(**case["request"])
        rows = simulate(checkpoint, predictor, request).predictions
        before = predict(checkpoint, request).predictions
        found = {
            "prediction": [row.median for row in rows],
            "lower": [row.lower for row in rows],
            "upper": [row.upper for row in rows],
            "change": [row.median - old.median for row, old in zip(rows, before, strict=True)],
        }
        for figure, expected in case["answer"].items():
            assert found[figure] == pytest.approx(expected, 1e-3, 1e-3)


def test_opening_changes_no_file_and_causes_no_reload(tmp_path):
    folder = shutil.copytree(FOLDER / "checkpoint", tmp_path / "checkpoint")
    before, loaded = {p: p.read_bytes() for p in folder.iterdir()}, []
    catalog = Catalog([folder], loaded.append)
    catalog.refresh()
    assert len(loaded) == 1
    assert {p: p.read_bytes() for p in folder.iterdir()} == before


def test_a_missing_weight_is_an_error(tmp_path):
    contents = store.read(FOLDER / "sampled", "checkpoint")[0]
    del contents.arrays["weights.relations.idf_1"]
    store.write(tmp_path, "checkpoint", contents)
    with pytest.raises(EupasError, match=r"damaged.*idf_1"):
        load_checkpoint(tmp_path)
