import subprocess
import sys

import pytest

from eupas.model.questions import registry
from eupas.model.questions.question import Question, answer
from tests.model.questions.examples import EACH, SCENARIO, request_for


def test_no_two_questions_share_a_name_or_a_route():
    declared = [entry for entry in vars(registry).values() if isinstance(entry, Question)]
    assert declared == EACH
    assert len({(question.method, question.path) for question in EACH}) == len(EACH)


@pytest.mark.parametrize("question", EACH, ids=lambda question: question.name)
def test_it_gives_its_answer_type_with_a_predictor_only_where_needed(
    question, checkpoint, predictor
):
    request = request_for(question, checkpoint.city)
    needed = predictor if question.needs_predictor(request) else None
    assert type(answer(question, request, checkpoint, needed)) is question.answer


def test_a_prediction_is_a_job_only_with_a_scenario(checkpoint, predictor):
    predict, heard = registry.PREDICT, []
    assert not predict.is_job(predict.request(target="crime", scenario=[]))
    assert predict.is_job(SCENARIO)
    assert answer(predict, SCENARIO, checkpoint, predictor, heard.append).predictions[7].change
    assert heard
    with pytest.raises(TypeError, match="from a checkpoint alone"):
        answer(predict, SCENARIO, checkpoint)


def test_the_list_loads_no_heavy_or_http_library():
    script = "import eupas.model.questions.registry, sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"torch", "sklearn", "fastapi", "starlette", "httpx"}.intersection(loaded)


JOBS = [(question, {}) for question in EACH if question.job]
JOBS += [(registry.LAND_USE, {"k": 5}), (registry.LAND_USE, {"k": 5, "contiguous": True})]


@pytest.mark.parametrize(("question", "fields"), JOBS, ids=lambda x: str(getattr(x, "name", x)))
def test_every_job_can_be_stopped_part_way(question, fields, checkpoint, predictor):
    def stop(fraction):
        if 0 < fraction < 1:
            raise InterruptedError

    request = request_for(question, checkpoint.city).model_copy(update=fields)
    request = request if question.is_job(request) else SCENARIO
    with pytest.raises(InterruptedError):
        answer(question, request, checkpoint, predictor, stop)
