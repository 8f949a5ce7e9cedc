"""Computing only where a change reaches, against the whole city's pass.

The sizes are scaled down with the city, and one head reads the embedding alone, which is the
part that is approximated most.
"""

from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array, diags_array

from eupas.model.analysis.explanation import explain
from eupas.model.attacks.push import push
from eupas.model.local import change, focus
from eupas.model.local.patch import Patch
from eupas.model.predictor import Predictor
from eupas.model.schemas.explanation import ExplanationRequest
from eupas.model.schemas.robustness import PushRequest
from eupas.model.settings import settings_for
from eupas.training.datasets.synthetic import generate_city
from eupas.training.fit.trainer import train
from tests.conftest import CPU
from tests.model.local.whole import WholeCity, scenario_changes

REGIONS, NO_TRIPS = 1_500, 7


def trained(city, base=None, **options):
    settings = settings_for(epochs=15, exact_regions=128, dimensions=32, **options)
    checkpoint = train(city, settings, CPU, base=base)
    return checkpoint, Predictor.restore(checkpoint, CPU), WholeCity.restore(checkpoint, CPU)


@pytest.fixture(scope="module")
def large():
    city = generate_city(REGIONS, history=True)
    others, trips = diags_array((np.arange(REGIONS) != NO_TRIPS) * 1.0), city.trips
    trips = csr_array(others @ trips.multiply(trips > 20) @ others)
    population = np.where(np.arange(REGIONS) % 9 == 1, np.nan, city.attributes["population"])
    city = replace(city, trips=trips, attributes={"population": population}, histories={})
    return replace(city, targets={"crime": city.targets["crime"]}, districts=None)


@pytest.fixture(scope="module", params=["full", "embedding"])
def models(request, large):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(change, "REACHED", 600)
        yield trained(large, head=request.param)


def spread(checkpoint):
    return checkpoint.of_target("crime").prediction.std()


def test_a_patch_of_the_unchanged_city_is_exact_whatever_its_regions(models):
    _, predictor, whole = models
    rows = torch.randperm(REGIONS, generator=torch.Generator().manual_seed(0))[:200]
    patch = Patch.of(predictor, rows, predictor.clean_pass.neighbours)
    answer = patch(patch.clean, "crime")
    np.testing.assert_allclose(answer.embedding, whole.clean.embedding[rows], atol=1e-4)
    np.testing.assert_allclose(answer.of("crime").mean, whole.clean.of("crime").mean[rows], 1e-4)


EDITS = st.sampled_from(
    [
        {"table": "pois", "category": "bar", "add": 10},
        {"table": "pois", "scale": 0},
        {"table": "land_use", "add": 500},
        {"table": "trips", "scale": 1},
        {"table": "trips", "scale": 0},
        {"table": "trips", "category": "arrivals", "scale": 3},
        {"table": "trips", "add": 2_000},
    ]
)


@settings(max_examples=12)
@given(
    st.lists(
        st.tuples(st.just(NO_TRIPS) | st.integers(0, REGIONS - 1), EDITS), min_size=1, max_size=2
    )
)
def test_a_scenario_is_the_whole_citys(models, edits):
    checkpoint, *predictors = models
    edits = [{"region_id": row, **edit} for row, edit in edits]
    part, whole = (scenario_changes(checkpoint, p, edits) for p in predictors)
    assert abs(part - whole).max() < 0.005 * spread(checkpoint)
    assert part.sum() == pytest.approx(whole.sum(), rel=0.02, abs=0.02 * spread(checkpoint))


def test_a_small_edit_leaves_most_regions_alone_and_a_wide_one_none(models):
    checkpoint, predictor, _ = models
    edits = [{"region_id": row, "table": "trips", "scale": 2} for row in range(0, REGIONS, 10)]
    assert 20 < np.count_nonzero(scenario_changes(checkpoint, predictor, edits[5:6])) < REGIONS / 2
    np.testing.assert_array_equal(*(scenario_changes(checkpoint, p, edits) for p in models[1:]))


@pytest.mark.parametrize("row", [1, NO_TRIPS, 900])
@pytest.mark.parametrize(("sample", "tolerance"), [(10**6, 0.001), (400, 0.05)])
def test_an_explanation_is_the_whole_citys(models, row, sample, tolerance, monkeypatch):
    monkeypatch.setattr(focus, "SAMPLE", sample)
    checkpoint, *predictors = models
    request = ExplanationRequest(region_id=row, target="crime")
    part, whole = (
        {
            (c.table, c.category): c.contribution
            for c in explain(checkpoint, p, request).contributions
        }
        for p in predictors
    )
    assert part == pytest.approx(whole, abs=tolerance * spread(checkpoint))


def test_a_push_is_the_whole_citys(models):
    checkpoint, *predictors = models
    request = PushRequest(region_id=900, steps=2, restarts=0)
    part, whole = (dict(push(checkpoint, p, request).targets["crime"]) for p in predictors)
    assert whole["lowest"] < whole["prediction"] < whole["highest"]
    assert part == pytest.approx(whole, abs=0.005 * spread(checkpoint))


@pytest.mark.parametrize("kept", ["tables", "attributes"])
def test_a_city_without_trips(large, kept, monkeypatch):
    monkeypatch.setattr(change, "REACHED", 600)
    dropped = {"tables": {}} if kept == "attributes" else {"attributes": {}}
    checkpoint, *predictors = trained(replace(large, trips=csr_array(large.trips.shape), **dropped))
    edit = (
        {"table": "attributes", "category": "population"}
        if kept == "attributes"
        else {"table": "pois"}
    )
    part, whole = (
        scenario_changes(checkpoint, p, [{"region_id": 3, "scale": 2, **edit}]) for p in predictors
    )
    assert whole[3] and abs(part - whole).max() < 0.001 * spread(checkpoint)
    request = ExplanationRequest(region_id=3, target="crime")
    part, whole = (explain(checkpoint, p, request).baseline for p in predictors)
    assert part == pytest.approx(whole, abs=0.001 * spread(checkpoint))


def test_a_city_from_a_base(base, monkeypatch):
    monkeypatch.setattr(change, "REACHED", 280)
    monkeypatch.setattr(focus, "SAMPLE", 10**6)
    city = generate_city(600)
    city = replace(city, targets={"crime": city.targets["crime"]}, histories={}, districts=None)
    checkpoint, *predictors = trained(city, base)
    assert checkpoint.city.transferred == ("checkin",)
    edits = [{"table": "trips", "add": 200}, {"table": "pois", "scale": 3}]
    edits = [{"region_id": 90, **edit} for edit in edits]
    for target in checkpoint.city.targets:
        near = 0.005 * checkpoint.of_target(target).prediction.std()
        part, whole = (scenario_changes(checkpoint, p, edits, target) for p in predictors)
        assert abs(whole[90]) > 10 * near and abs(part - whole).max() < near
        assert np.count_nonzero(part) < len(city) / 2
        request = ExplanationRequest(region_id=90, target=target)
        part, whole = (
            {c.table: c.contribution for c in explain(checkpoint, p, request).tables}
            for p in predictors
        )
        assert part == pytest.approx(whole, abs=near)
    request = PushRequest(region_id=90, steps=1, restarts=0, targets=["checkin"])
    part, whole = (dict(push(checkpoint, p, request).targets["checkin"]) for p in predictors)
    assert whole["lowest"] < whole["prediction"] < whole["highest"]
    assert part == pytest.approx(whole, abs=near)


@pytest.mark.cuda
def test_cuda_agrees_with_the_cpu(models):
    checkpoint, predictor, _ = models
    both = predictor, Predictor.restore(checkpoint, torch.device("cuda"))
    edits = [{"region_id": 900, "table": "trips", "scale": 2}]
    cpu, gpu = (scenario_changes(checkpoint, p, edits) for p in both)
    assert abs(cpu - gpu).max() < 0.005 * spread(checkpoint)
    request = ExplanationRequest(region_id=900, target="crime")
    cpu, gpu = (explain(checkpoint, p, request).baseline for p in both)
    assert gpu == pytest.approx(cpu, abs=0.02 * spread(checkpoint))
