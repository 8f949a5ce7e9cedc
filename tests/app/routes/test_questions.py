import pytest
from pydantic import model_validator

from eupas.app.schemas import Health, JobStatus
from eupas.app.version import CODE_VERSION
from eupas.client.http import Connection
from eupas.model.questions.question import Question, answer
from eupas.model.questions.registry import MODEL_CARD, QUESTIONS
from eupas.model.schemas.base import Request
from tests.app.calls import problem
from tests.model.questions.examples import EACH, request_for


@pytest.mark.parametrize("question", EACH, ids=lambda question: question.name)
def test_its_route_gives_the_models_own_answer(question, api, checkpoint, predictor):
    request = request_for(question, checkpoint.city)
    expected = answer(question, request, checkpoint, predictor)
    if question is MODEL_CARD:
        expected = expected.model_copy(update={"version": CODE_VERSION})
    assert Connection(api, None).ask(question, request, on_job=lambda job: None) == expected

    operation = api.app.openapi()["paths"][question.path][question.method.lower()]
    assert operation["operationId"] == question.name
    assert ("202" in operation["responses"]) == bool(question.job)
    if question.job:
        done = JobStatus(id="a", checkpoint="b", status="done", progress=1, result=expected)
        assert JobStatus.model_validate_json(done.model_dump_json()).result == expected


def test_the_model_card_has_the_name_that_is_served(open_api, checkpoint_dir, retrained_dir):
    api = open_api(checkpoint_dir, retrained_dir)
    assert api.get("/model?city=second").json()["city"] == "second"


def test_a_rule_across_query_fields_gives_a_422(open_api, monkeypatch):
    class Span(Request):
        start: int
        end: int = 5

        @model_validator(mode="after")
        def _ordered(self):
            if self.start > self.end:
                raise ValueError("start comes after end")
            return self

    words = {"name": "span", "topic": "Spans", "description": "", "path": "/span"}
    span = Question(**words, request=Span, answer=Health, read=lambda *_: Health())
    monkeypatch.setitem(QUESTIONS, "span", span)
    api = open_api()
    assert api.get("/span?start=1").status_code == 200
    assert problem(api.get("/span?start=6"), 422) == "query: start comes after end."
