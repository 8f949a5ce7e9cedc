"""The methods over an `ask` that uses no server."""

import inspect

import shapely

from eupas import FgsmRequest, NoiseRequest, PgdRequest, PushRequest
from eupas.client.methods import QuestionMethods
from eupas.model.questions.question import answer
from tests.model.questions.examples import EACH


class InProcess(QuestionMethods):
    def __init__(self, *model):
        self._model, self.asked = model, set()

    def ask(self, question, request, on_job=None):
        assert type(request) is question.request
        self.asked.add(question)
        return answer(question, request, *self._model)


def test_every_question_has_a_method(checkpoint, predictor):
    model = InProcess(checkpoint, predictor)
    point = shapely.point_on_surface(checkpoint.city.geography.shapes[7])
    known = {"region_id": 7, "target": "crime", "lon": point.x, "lat": point.y, "k": 3}
    known |= {"per": "population"}
    for name, method in inspect.getmembers(model, inspect.ismethod):
        if not name.startswith("_") and name not in ("ask", "robustness", "push"):
            method(**{n: known[n] for n in inspect.signature(method).parameters if n in known})
    for kind in (FgsmRequest, PgdRequest, NoiseRequest):
        model.robustness(kind(tasks=["crime"], steps=1))
    model.push(PushRequest(region_id=7, steps=1))
    assert model.asked == set(EACH)
