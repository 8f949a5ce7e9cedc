import subprocess
import sys

import pytest
from pydantic import ValidationError

from eupas.model.errors import EupasError
from eupas.model.schemas.explanation import ExplanationRequest
from eupas.model.schemas.land_use import LandUseRequest
from eupas.model.schemas.prediction import Edit, PredictRequest
from eupas.model.schemas.robustness import FgsmRequest, NoiseRequest, PgdRequest, PushRequest
from eupas.model.schemas.similarity import SimilarRequest


def scenario(**edit):
    return PredictRequest(target="crime", scenario=[{"region_id": 1, "add": 1} | edit])


@pytest.mark.parametrize(("sent", "read"), [(12, "12"), (12.0, "12"), (1.5, "1.5"), ("012", "012")])
def test_an_id_may_be_a_number(sent, read):
    assert SimilarRequest(region_id=sent).region_id == read


@pytest.mark.parametrize(
    ("kind", "fields"),
    [
        (PgdRequest, {"epsilon": float("nan")}),
        (PgdRequest, {"epsilon": -0.1}),
        (PgdRequest, {"steps": 2001}),
        (PgdRequest, {"steps": 1000, "restarts": 10}),
        (PgdRequest, {"tables": []}),
        (PgdRequest, {"epsilom": 0.1}),
        (PgdRequest, {"k": 1}),
        (PgdRequest, {"seed": 2**64}),
        (FgsmRequest, {"steps": 2001}),
        (NoiseRequest, {"epsilon": 1.5}),
        (SimilarRequest, {"region_id": True}),
        (Edit, {"region_id": 1, "table": "pois"}),
        (Edit, {"region_id": 1, "table": "pois", "scale": -1}),
        (Edit, {"region_id": 1, "table": "pois", "add": float("inf")}),
    ],
)
def test_a_request_past_its_bounds_is_refused(kind, fields):
    with pytest.raises(ValidationError):
        kind(**fields)


@pytest.mark.parametrize(
    ("question", "message"),
    [
        (PgdRequest(steps=1000, tasks=["crim"]), "Did you mean 'crime'"),
        (NoiseRequest(tables=["trip"]), "Did you mean 'trips'"),
        (FgsmRequest(region_ids=[600]), "region '600'"),
        (FgsmRequest(k=61), "only 60 regions"),
        (LandUseRequest(k=61), "only 60 regions"),
        (PushRequest(region_id=1, targets=["land_use"]), "target 'land_use'"),
        (ExplanationRequest(region_id="x", target="crime"), "region 'x'"),
        (scenario(table="pois", category="Bars"), "Did you mean 'bar'"),
        (scenario(table="trips", category="bar"), "'departures', 'arrivals'"),
    ],
)
def test_an_unknown_name_is_refused_with_advice(city, question, message):
    with pytest.raises(EupasError, match=message):
        question.check(city)


def test_requests_and_stored_answers_load_no_torch():
    modules = ", ".join(
        f"eupas.model.{m}"
        for m in (
            "schemas.report",
            "analysis.predictions",
            "analysis.land_use",
            "analysis.similarity",
        )
    )
    code = f"import sys, {modules}; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_category_that_is_a_code_may_be_sent_as_a_number():
    assert Edit(region_id=1, table="pois", category=3, add=1).category == "3"
