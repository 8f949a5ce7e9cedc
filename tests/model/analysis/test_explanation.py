from dataclasses import replace

import numpy as np
import pytest
import torch

from eupas.model.analysis.explanation import explain
from eupas.model.data.counts import Counts
from eupas.model.predictor import Predictor
from eupas.model.schemas.explanation import ExplanationRequest
from tests.model.fakes import Formula


class Additive(Formula):
    """A sum of one curve per profile column, so that each column's part is known."""

    def __init__(self, city):
        super().__init__(Counts.of(city, torch.device("cpu")))

    def predict(self, counts):
        totals = counts.profiles()
        return totals, (totals[:, 2:] + 1).log().sum(dim=1, keepdim=True) + totals[:, :1] / 1e3


@pytest.mark.parametrize("row", [0, 12, 41])
def test_parts_add_up_to_the_difference_from_the_baseline(checkpoint, predictor, row):
    answer = explain(checkpoint, predictor, ExplanationRequest(region_id=row, target="checkin"))
    assert answer.prediction == checkpoint.estimates.prediction[row, 1]
    for parts in (answer.contributions, answer.tables):
        total = sum(part.contribution for part in parts)
        assert total == pytest.approx(answer.prediction - answer.baseline)
    sizes = [abs(part.contribution) for part in answer.contributions]
    assert sizes == sorted(sizes, reverse=True)


def test_an_additive_model_is_split_into_its_own_terms(checkpoint, city):
    answer = explain(checkpoint, Additive(city), ExplanationRequest(region_id=12, target="crime"))
    for part in answer.contributions:
        if part.table in city.tables:
            table = city.tables[part.table]
            counts = table.counts[:, table.categories.index(part.category)]
            assert (part.count, part.baseline_count) == pytest.approx((counts[12], counts.mean()))
            expected = np.log((part.count + 1) / (part.baseline_count + 1))
            assert part.contribution == pytest.approx(expected, abs=1e-3)
    trips = next(part for part in answer.tables if part.table == "trips")
    out = next(part for part in answer.contributions if part.category == "departures")
    assert trips.contribution == pytest.approx((out.count - out.baseline_count) / 1e3, abs=1e-3)


def test_a_region_with_no_counts_at_all(checkpoint, city):
    others = (np.arange(len(city)) != 5)[:, None]
    trips = type(city.trips)(city.trips.toarray() * others * others.T)
    tables = {name: replace(t, counts=t.counts * others) for name, t in city.tables.items()}
    emptied = replace(checkpoint, city=replace(city, trips=trips, tables=tables))
    predictor = Predictor.restore(emptied, torch.device("cpu"))
    answer = explain(emptied, predictor, ExplanationRequest(region_id=5, target="crime"))
    assert answer.prediction < answer.baseline
    counted = [part for part in answer.contributions if part.table != "attributes"]
    assert all(part.count == 0 < part.baseline_count for part in counted)


@pytest.mark.cuda
def test_cuda_agrees_with_the_cpu(checkpoint, predictor):
    request = ExplanationRequest(region_id=12, target="crime")
    on_gpu = Predictor.restore(checkpoint, torch.device("cuda"))
    cpu, gpu = (explain(checkpoint, p, request) for p in (predictor, on_gpu))
    assert gpu.tables[0].contribution == pytest.approx(cpu.tables[0].contribution, 0.01)
