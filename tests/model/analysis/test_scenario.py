from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from eupas.model.analysis.edits import apply_edits
from eupas.model.analysis.predictions import outliers, predict
from eupas.model.analysis.scenario import simulate
from eupas.model.data.counts import Counts
from eupas.model.errors import EupasError
from eupas.model.predictor import Predictor
from eupas.model.schemas.prediction import Edit, PredictRequest

CPU = torch.device("cpu")
BARS = {"region_id": 12, "table": "pois", "category": "bar"}


@pytest.fixture(scope="module")
def ask(checkpoint, predictor):
    def ask(*scenario, **options):
        request = PredictRequest(target="crime", scenario=scenario, **options)
        return simulate(checkpoint, predictor, request)

    return ask


def test_an_empty_scenario_is_the_stored_baseline(ask, checkpoint):
    stored = predict(checkpoint, PredictRequest(target="crime")).predictions
    assert [p.prediction for p in stored] == checkpoint.estimates.prediction[:, 0].tolist()
    assert [p.upper for p in stored] == checkpoint.estimates.upper[:, 0].tolist()
    for answer in (ask(), ask(BARS | {"add": 0}, {"region_id": 3, "table": "trips", "scale": 1})):
        assert answer.predictions == stored
        assert not answer.neighbours and not answer.flags


def test_a_scenario_is_the_prediction_on_the_edited_city(ask, checkpoint, predictor, city):
    pois, trips = city.tables["pois"], city.trips.toarray()
    counts = pois.counts.copy()
    counts[12, pois.categories.index("bar")] += 10
    touching = np.arange(len(city)) == 12
    trips[touching[:, None] | touching] *= 1.2
    tables = {**city.tables, "pois": replace(pois, counts=counts)}
    edited = replace(city, trips=type(city.trips)(trips), tables=tables)
    expected = predictor(Counts.of(edited, CPU)).targets

    answer = ask(
        BARS | {"add": 10}, {"region_id": "12", "table": "trips", "scale": 1.2}, region_ids=[12, 3]
    )
    first, second = answer.predictions
    assert (first.region_id, second.region_id) == ("12", "3")
    assert first.baseline == checkpoint.estimates.prediction[12, 0]
    assert first.change == first.prediction - first.baseline > 0
    figures = [float(x[12, 0]) for x in (expected.mean, *expected.interval)]
    assert [first.prediction, first.lower, first.upper] == pytest.approx(figures, 1e-4)
    moved = [abs(p.change) for p in answer.neighbours]
    assert moved and moved == sorted(moved, reverse=True)
    assert "12" not in [p.region_id for p in answer.neighbours]
    assert "not a causal effect" in answer.note


@pytest.mark.parametrize("empty", [False, True])
@pytest.mark.parametrize(
    ("table", "category", "columns"),
    [("pois", None, slice(2, 16)), ("trips", "departures", [0]), ("trips", "arrivals", [1])],
)
def test_add_raises_the_total_by_that_much(city, table, category, columns, empty):
    if empty:
        others = (np.arange(len(city)) != 5)[:, None]
        trips = type(city.trips)(city.trips.toarray() * others * others.T)
        pois = replace(city.tables["pois"], counts=city.tables["pois"].counts * others)
        city = replace(city, trips=trips, tables={**city.tables, "pois": pois})
    counts = Counts.of(city, CPU)
    edited, _ = apply_edits(
        city, counts, [Edit(region_id=5, table=table, category=category, add=40)]
    )
    added = (edited.profiles() - counts.profiles())[5, columns]
    assert float(added.sum()) == pytest.approx(40, abs=0.05)


def test_inputs_far_outside_the_city_are_flagged(ask):
    assert not ask(BARS | {"add": 1}).flags
    (flag,) = ask(BARS | {"add": 5000}).flags
    assert (flag.region_id, flag.table, flag.category) == ("12", "pois", "bar")
    emptied = ask({"region_id": 12, "table": "trips", "scale": 0}).flags
    assert [flag.category for flag in emptied] == ["departures", "arrivals"]


def test_a_scenario_that_leaves_the_range_is_extrapolated_bounded_and_unsure(ask, city):
    near, far = (
        ask({"region_id": 12, "table": "trips", "scale": scale}, region_ids=[12]).predictions[0]
        for scale in (1.1, 1000)
    )
    assert far.extrapolated and not near.extrapolated
    assert far.upper / far.lower > 2 * near.upper / near.lower
    assert far.prediction < 3 * city.targets["crime"].max()


def test_removing_too_many_stops_at_zero(ask):
    answer = ask(BARS | {"add": -5000})
    assert answer.predictions == ask(BARS | {"scale": 0}).predictions
    assert "stops at zero" in answer.flags[0].message


def test_edits_that_compound_past_any_real_count_are_refused(ask):
    with pytest.raises(EupasError, match="'trips' in region '1'"):
        ask(*[{"region_id": 1, "table": "trips", "scale": 1000}] * 20)


@given(
    st.lists(
        st.builds(
            Edit,
            region_id=st.integers(0, 2),
            table=st.sampled_from(["trips", "pois", "land_use"]),
            add=st.floats(-1e9, 1e9),
            scale=st.none() | st.floats(0, 1000),
        ),
        max_size=3,
    )
)
def test_any_scenario_gives_an_interval_and_leaves_the_model_alone(ask, predictor, city, edits):
    assert all(p.lower <= p.prediction <= p.upper for p in ask(*edits).predictions)
    clean = Counts.of(city, CPU).values
    assert all(values.equal(clean[name]) for name, values in predictor.counts.values.items())


def test_outliers_lie_outside_their_interval_furthest_first(checkpoint, city):
    crime = checkpoint.estimates.prediction[:, 0].astype(np.float64)
    crime[[4, 9, 20]] = (
        checkpoint.estimates.upper[4, 0] + 1,
        checkpoint.estimates.lower[9, 0] - 5,
        np.nan,
    )
    changed = replace(checkpoint, city=replace(city, targets={**city.targets, "crime": crime}))
    assert [p.region_id for p in outliers(changed, "crime").predictions] == ["9", "4"]
    (unknown,) = predict(changed, PredictRequest(target="crime", region_ids=[20])).predictions
    assert unknown.observed is None


@pytest.mark.cuda
def test_cuda_agrees_with_the_cpu(checkpoint, predictor):
    edits = [BARS | {"add": 10}, {"region_id": 12, "table": "trips", "scale": 1.2}]
    request = PredictRequest(target="crime", region_ids=[12], scenario=edits)
    on_gpu = Predictor.restore(checkpoint, torch.device("cuda"))
    cpu, gpu = (simulate(checkpoint, p, request).predictions[0] for p in (predictor, on_gpu))
    assert gpu.change == pytest.approx(cpu.change, 0.01)
