"""What must hold of every attack, on the real model."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import coo_array

from eupas.model.analysis.clustering import cluster
from eupas.model.analysis.scenario import simulate
from eupas.model.analysis.scores import agreement, score
from eupas.model.attacks.report import report
from eupas.model.attacks.run import run_attacks
from eupas.model.data.city import TRIPS
from eupas.model.data.counts import Counts
from eupas.model.schemas.prediction import Edit, PredictRequest
from eupas.model.schemas.robustness import FgsmRequest, NoiseRequest, PgdRequest
from eupas.model.trained import TrainedModel

GRADIENT_ATTACKS = [FgsmRequest, PgdRequest]
ATTACKS = [*GRADIENT_ATTACKS, NoiseRequest]


def dense(counts):
    n = counts.regions
    trips = coo_array((counts.trips.numpy(), tuple(counts.pairs.numpy())), (n, n)).toarray()
    return {name: values.numpy() for name, values in counts.values.items()} | {TRIPS: trips}


@settings(max_examples=15)
@given(
    kind=st.sampled_from(ATTACKS),
    epsilon=st.sampled_from([0, 0.1, 1, 3]),
    slack=st.sampled_from([0, 1.5]),
    tables=st.none() | st.lists(st.sampled_from([TRIPS, "pois", "land_use"]), min_size=1),
    rows=st.none() | st.lists(st.integers(0, 59), min_size=1),
)
def test_no_attack_leaves_its_budget_or_scope(
    checkpoint, predictor, kind, epsilon, slack, tables, rows
):
    noise = kind is NoiseRequest
    size = {"epsilon": min(epsilon, 1)} if noise else {"epsilon": epsilon, "slack": slack}
    request = kind(tasks=["crime"], tables=tables, region_ids=rows, **size)
    scope, results = run_attacks(TrainedModel(checkpoint, predictor), request)
    found, clean = results["crime"], dense(predictor.counts)
    chosen = np.isin(range(60), rows or range(60))
    for finding in [found.attacked, *found.trials, *found.curve, *found.tables.values()]:
        for name, values in dense(scope.counts_at(finding.point)).items():
            inside = chosen[:, None] | chosen if name == TRIPS else chosen[:, None]
            inside = inside & (tables is None or name in tables)
            record = clean[name].std(0, ddof=1) / 10 if name == "attributes" else 1
            reach = np.inf if noise else (finding.epsilon * clean[name] + slack * record) * 1.00001
            assert (values >= 0).all()
            assert (abs(values - clean[name]) <= np.where(inside, reach, 0)).all()


@pytest.mark.parametrize("kind", ATTACKS)
def test_epsilon_zero_reproduces_the_served_figures(checkpoint, predictor, city, kind):
    tasks = report(checkpoint, predictor, kind(epsilon=0)).tasks
    assert list(tasks) == ["crime", "checkin", "land_use"]
    for task in tasks.values():
        assert task.attacked == task.clean == task.curve[0].metrics
        assert not any(task.shifts.values()) and not task.most_moved
        assert not task.gradients_misleading
    stored = checkpoint.of_target("crime")
    assert tasks["crime"].clean == score(city.targets["crime"], stored.prediction, stored.median)
    served = agreement(city.districts, cluster(checkpoint.embeddings, city))
    assert tasks["land_use"].clean.nmi == pytest.approx(served.nmi)


@pytest.mark.parametrize("options", [{"steps": 1, "restarts": 0}, {"step_size": 0.01}, {}])
def test_pgd_is_never_weaker_than_fgsm(checkpoint, predictor, options):
    fgsm = report(checkpoint, predictor, FgsmRequest(epsilon=0.3)).tasks
    pgd = report(checkpoint, predictor, PgdRequest(epsilon=0.3, **options)).tasks
    for name, task in pgd.items():
        sign = 1 if task.target else -1
        strong, weak = (
            np.array([sign * getattr(point.metrics, task.metric) for point in t.curve])
            for t in (task, fgsm[name])
        )
        assert (strong >= weak).all()
        assert (np.diff(strong) >= 0).all()


def test_a_settled_attack_is_as_strong_as_a_long_one_in_far_fewer_passes(checkpoint, predictor):
    def attacked(**effort):
        passes, request = [], PgdRequest(tasks=["crime"], **effort)
        found = report(checkpoint, predictor, request, passes.append).tasks["crime"]
        return found.attacked.mae, len(passes)

    (usual, few), (long, many) = attacked(epsilon=0.05), attacked(epsilon=0.05, steps=20)
    assert usual == pytest.approx(long, rel=0.002)
    assert few < 35 < attacked(epsilon=0.5)[1] < many


def test_a_large_budget_breaks_the_model(checkpoint, predictor):
    tasks = report(checkpoint, predictor, PgdRequest(epsilon=3, slack=20)).tasks
    assert tasks["crime"].attacked.r2 < 0 and tasks["checkin"].attacked.r2 < 0
    assert tasks["land_use"].attacked.ari_to_clean < 0.5


@pytest.mark.parametrize("question", [PgdRequest(slack=1, k=5), NoiseRequest(epsilon=0.5, k=5)])
def test_the_attacked_counts_give_the_reported_figure(checkpoint, predictor, city, question):
    scope, results = run_attacks(TrainedModel(checkpoint, predictor), question)
    for name, task in report(checkpoint, predictor, question).tasks.items():
        counts = dense(scope.counts_at(results[name].attacked.point))
        tables = {key: replace(table, counts=counts[key]) for key, table in city.tables.items()}
        tampered = replace(city, trips=coo_array(counts[TRIPS]).tocsr(), tables=tables)
        tampered = replace(tampered, attributes={"population": counts["attributes"][:, 0]})
        answer = predictor(Counts.of(tampered, torch.device("cpu")))
        if task.target:
            column = city.target_column(name)
            predicted = answer.targets.median[:, column].numpy()
            assert score(city.targets[name], predicted).mae == pytest.approx(
                task.attacked.mae, 1e-4
            )
            shifts = (
                answer.targets.mean[:, column].numpy() - checkpoint.estimates.prediction[:, column]
            )
            assert list(task.shifts.values()) == pytest.approx(shifts, abs=0.05)
        else:
            labels = cluster(answer.embedding.numpy(), city, 5)
            assert agreement(city.districts, labels).nmi == pytest.approx(task.attacked.nmi)


def test_no_scenario_within_the_budget_beats_pgd(checkpoint, predictor, city):
    """Hill climbing over scenarios, from the one that widens every error."""
    observed, rng = city.targets["crime"], np.random.default_rng(0)
    # A trip has two ends, so only departures are scaled and no cell is scaled twice.
    cells = [(TRIPS, "departures"), *((n, c) for n, t in city.tables.items() for c in t.categories)]
    cells = cells[:16]

    def errors(sides):
        scenario = [
            Edit(region_id=region, table=table, category=category, scale=1 + 0.1 * sides[r, c])
            for r, region in enumerate(city.ids)
            for c, (table, category) in enumerate(cells)
        ]
        answer = simulate(checkpoint, predictor, PredictRequest(target="crime", scenario=scenario))
        return abs(np.array([p.median for p in answer.predictions]) - observed)

    sides = np.sign(checkpoint.estimates.median[:, 0] - observed)[:, None].repeat(
        len(cells), axis=1
    )
    reached = errors(sides)
    for c in rng.permutation(len(cells)):
        flipped = sides.copy()
        flipped[:, c] *= -1
        sides = np.where((errors(flipped) > reached)[:, None], flipped, sides)
    task = report(checkpoint, predictor, PgdRequest(tasks=["crime"])).tasks["crime"]
    assert task.clean.mae < errors(sides).mean() <= task.attacked.mae


def test_slack_adds_trips_and_places_where_there_were_none(checkpoint, predictor):
    request = FgsmRequest(epsilon=0, slack=1, tasks=["crime"])
    scope, results = run_attacks(TrainedModel(checkpoint, predictor), request)
    clean, attacked = (
        dense(predictor.counts),
        dense(scope.counts_at(results["crime"].attacked.point)),
    )
    assert all(attacked[name][clean[name] == 0].max() == 1 for name in (TRIPS, "pois"))
