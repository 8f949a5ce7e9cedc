"""A city trains and answers on whatever it has."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array

from eupas.client.methods import QuestionMethods
from eupas.model.errors import EupasError
from eupas.model.predictor import Predictor
from eupas.model.questions.question import answer
from eupas.model.schemas.robustness import FgsmRequest, NoiseRequest, PgdRequest, PushRequest
from eupas.model.settings import settings_for
from eupas.model.storage.checkpoint import load_checkpoint, save_checkpoint
from eupas.training.datasets.synthetic import generate_city
from eupas.training.fit.trainer import train
from tests.conftest import CPU

N = 80
ABSENT = {"trips": csr_array((N, N)), "tables": {}, "attributes": {}, "geography": None}


class Local(QuestionMethods):
    def __init__(self, checkpoint):
        self.checkpoint, self.predictor = checkpoint, Predictor.restore(checkpoint, CPU)

    def ask(self, question, request, on_job=None):
        request.check(self.checkpoint.city)
        return answer(question, request, self.checkpoint, self.predictor)


def city_with(*parts):
    rng = np.random.default_rng(0)
    people, change = rng.lognormal(7, 0.6, N), rng.normal(0, 0.002, N)
    crime = rng.poisson(people / 10 * np.exp(-150 * change)).astype(float)
    attributes = {"people": np.r_[np.nan, people[1:]], "change": change, "same": np.ones(N)}
    city = replace(generate_city(N), attributes=attributes, targets={"crime": crime})
    return replace(city, **{part: none for part, none in ABSENT.items() if part not in parts})


def trained(city, folder, model="eupas", **changes):
    save_checkpoint(train(city, settings_for(model, epochs=5, **changes), CPU), folder)
    return Local(load_checkpoint(folder))


@pytest.mark.parametrize("exact", [1024, 32])
@pytest.mark.parametrize(
    "parts", ["trips", "tables", "attributes", "tables geography", " ".join(ABSENT)]
)
def test_every_question_is_answered_from_what_there_is(parts, exact, tmp_path):
    model = trained(city_with(*parts.split()), tmp_path, exact_regions=exact)
    tables = model.model().tables
    assert ("trips" in tables) == ("trips" in parts) == (model.region(3).departures is not None)
    assert model.land_use(3).k == model.land_use(3, contiguous=True).k == 3
    assert {part.table for part in model.explain("crime", 3).contributions} == set(tables)
    assert {effect.table for effect in model.effects("crime").effects} <= set(tables)
    for table, categories in tables.items():
        edit = {"region_id": 3, "table": table, "category": categories[0], "add": 50}
        assert model.predict("crime", 3, [edit]).predictions[0].change
    for request in (PgdRequest(slack=1, k=3, steps=2), NoiseRequest(k=3, steps=1)):
        task = model.robustness(request).tasks["crime"]
        assert task.attacked.mae != task.clean.mae
        assert {damage.table for damage in task.tables} == set(tables)
    reach = model.push(PushRequest(region_id=3, steps=1)).targets["crime"]
    assert reach.lowest < reach.highest


@pytest.mark.parametrize("name", ["eupas", "mvure"])
def test_with_polygons_alone_it_predicts_and_says_what_it_lacks(name, tmp_path):
    model = trained(city_with("geography"), tmp_path, name)
    assert len(model.predict("crime").predictions) == N
    assert model.land_use(4).k == 4
    for question in (
        lambda: model.explain("crime", 3),
        lambda: model.effects("crime"),
        lambda: model.robustness(FgsmRequest()),
    ):
        with pytest.raises(EupasError, match="no trips, tables or attributes"):
            question()
    with pytest.raises(EupasError, match="has no trips"):
        model.predict("crime", 3, [{"region_id": 3, "table": "trips", "scale": 2}])


@pytest.fixture(scope="module")
def census(tmp_path_factory):
    return trained(city_with("attributes", "geography"), tmp_path_factory.mktemp("census"))


def test_attributes_of_any_scale_and_sign_drive_the_answers(census):
    assert census.model().evaluation.targets["crime"].random_folds.model.r2 > 0.8
    found = {e.category: e for e in census.effects("crime").effects}
    assert found["people"].lower < 0.1 < found["people"].upper
    assert (found["people"].direction, found["change"].direction) == ("up", "down")
    fall = {"region_id": 3, "table": "attributes", "category": "change", "add": -0.004}
    lowered = census.predict("crime", 3, [fall])
    assert lowered.predictions[0].change > 0 and not lowered.flags
    traits = [trait for cluster in census.land_use(4).clusters for trait in cluster.traits]
    assert {trait.category for trait in traits} == {"people", "change"}


def test_an_attribute_that_one_region_has_does_not_inflate_its_expected_value(tmp_path):
    city = city_with("attributes", "geography")
    stadium = {**city.attributes, "stadium": 5e4 * (np.arange(N) == 9)}
    (alone,) = trained(replace(city, attributes=stadium), tmp_path).predict("crime", 9).predictions
    assert alone.prediction < 1.3 * alone.median


def test_a_missing_attribute_is_null_and_is_neither_credited_nor_changed(census):
    assert census.region(0).attributes["people"] is None
    (alone,) = census.predict("crime", 0).predictions
    assert alone.prediction < 1.3 * alone.median
    assert "people" not in [part.category for part in census.explain("crime", 0).contributions]
    edit = {"region_id": 0, "table": "attributes", "scale": 2}
    with pytest.raises(EupasError, match="has no 'people' to change"):
        census.predict("crime", 0, [edit | {"category": "people"}])
    with pytest.raises(EupasError, match="Name the attribute"):
        census.predict("crime", 0, [edit])
