from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eupas.model.analysis.predictions import predict, predict_json
from eupas.model.analysis.scenario import simulate
from eupas.model.data.city import TargetKind
from eupas.model.schemas.prediction import PredictRequest


@given(st.lists(st.integers(0, 59), max_size=70))
def test_the_total_is_the_sum_of_the_regions_asked_for_each_once(checkpoint, region_ids):
    request = PredictRequest(target="crime", region_ids=region_ids)
    answer = predict(checkpoint, request)
    assert predict_json(checkpoint, request).decode() == answer.model_dump_json()
    rows, total = {row.region_id: row for row in answer.predictions}.values(), answer.total
    assert total.prediction == pytest.approx(sum(row.prediction for row in rows))
    assert total.observed == sum(row.observed for row in rows)
    assert 0 <= total.lower <= total.prediction <= total.upper
    widths = sum(row.upper - row.lower for row in rows)
    if len(rows) == 1:
        assert total.upper - total.lower == pytest.approx(widths)
    elif len(rows) > 5:
        assert 0 < total.upper - total.lower < 0.8 * widths


def test_a_scenario_moves_the_total_by_its_changes(checkpoint, predictor):
    edit = {"region_id": 12, "table": "pois", "category": "bar", "add": 10}
    before = predict(checkpoint, PredictRequest(target="crime")).total
    after = simulate(checkpoint, predictor, PredictRequest(target="crime", scenario=[edit]))
    change = sum(row.change for row in after.predictions)
    assert after.total.prediction - before.prediction == pytest.approx(change)


def test_a_rate_has_no_total_and_an_unknown_region_leaves_it_unrecorded(checkpoint, city):
    crime = np.r_[np.nan, city.targets["crime"][1:]]
    kinds = {**city.kinds, "checkin": TargetKind(adds_up=False)}
    changed = replace(city, kinds=kinds, targets={**city.targets, "crime": crime})
    checkpoint = replace(checkpoint, city=changed)
    assert predict(checkpoint, PredictRequest(target="checkin")).total is None
    assert predict(checkpoint, PredictRequest(target="crime")).total.observed is None
