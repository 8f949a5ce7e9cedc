import numpy as np
import pytest

from eupas.model.analysis.scenario import simulate
from eupas.model.schemas.prediction import PredictRequest
from tests.app.calls import scenario
from tests.servers import finished


def column(answer, field):
    return [row[field] for row in answer["predictions"]]


@pytest.mark.parametrize("body", [None, {}, {"scenario": []}])
@pytest.mark.parametrize("target", ["crime", "checkin"])
def test_an_empty_request_gives_the_stored_predictions(api, checkpoint, target, body):
    answer = api.post(f"/predict/{target}", json=body).json()
    stored = checkpoint.estimates.prediction[:, checkpoint.city.target_column(target)]
    np.testing.assert_array_equal(column(answer, "prediction"), stored)
    np.testing.assert_array_equal(column(answer, "observed"), checkpoint.city.targets[target])


def test_ids_may_be_numbers_and_keep_their_order(api):
    answer = api.post("/predict/crime", json={"region_ids": [17, "3"]}).json()
    assert column(answer, "region_id") == ["17", "3"]


def test_any_target_of_any_city(api):
    answer = api.post("/predict/income%2Fhead?city=bare", json={"region_ids": ["007"]}).json()
    assert column(answer, "observed") == [None]


def test_a_scenario_is_the_models_answer(api, checkpoint, predictor):
    edit = {"region_id": "12", "table": "trips", "scale": 1.2}
    direct = simulate(checkpoint, predictor, PredictRequest(target="crime", scenario=[edit]))
    served = column(finished(api, scenario(api, 1.2)), "prediction")
    assert served == pytest.approx([row.prediction for row in direct.predictions])
    assert direct.predictions[12].change != 0


def test_outliers_are_the_regions_outside_their_interval(api):
    rows = api.post("/predict/crime").json()["predictions"]
    outside = {r["region_id"] for r in rows if not r["lower"] <= r["observed"] <= r["upper"]}
    assert outside and set(column(api.get("/outliers/crime").json(), "region_id")) == outside


def test_clusters_are_scored_only_against_reference_districts(api):
    answer = finished(api, api.get("/clusters/land-use?k=4"))
    assert len({row["cluster"] for row in answer["assignments"]}) == 4
    assert 0 < answer["nmi"] <= 1
    assert finished(api, api.get("/clusters/land-use?k=4&city=bare"))["nmi"] is None


@pytest.mark.parametrize("method", ["fgsm", "pgd", "noise"])
def test_a_report_starts_from_the_served_predictions(api, method):
    served = api.post("/predict/crime").json()
    mae = np.abs(np.subtract(column(served, "median"), column(served, "observed"))).mean()
    report = finished(api, api.post(f"/robustness/{method}", json={"tasks": ["crime"], "steps": 1}))
    assert report["parameters"]["method"] == method
    assert report["tasks"]["crime"]["clean"]["mae"] == pytest.approx(mae, rel=1e-4)


def test_a_push_goes_both_ways(api):
    body = {"region_id": 12, "targets": ["crime"], "steps": 2}
    reach = finished(api, api.post("/robustness/push", json=body))["targets"]["crime"]
    assert reach["lowest"] < reach["prediction"] < reach["highest"]


def test_one_body_suits_every_method_and_fgsm_reports_its_one_step(api):
    body = {"epsilon": 0.05, "steps": 2, "seed": 3, "tasks": ["crime"]}
    for method, steps in {"fgsm": 1, "pgd": 2, "noise": 2}.items():
        report = finished(api, api.post(f"/robustness/{method}", json=body))
        assert report["parameters"]["steps"] == steps
