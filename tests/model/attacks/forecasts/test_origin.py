"""The attack at one origin: on the real forecaster, and on one whose worst case is known."""

from dataclasses import dataclass, replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from eupas.model.attacks.forecasts import history
from eupas.model.attacks.forecasts.run import attack_origin
from eupas.model.attacks.trials import Outcome, adds_phantoms
from eupas.model.forecast.deviance import deviance
from eupas.model.forecast.panel import Panel
from eupas.model.schemas.base import no_progress
from eupas.model.schemas.robustness import FgsmRequest, NoiseRequest, PgdRequest
from tests.conftest import CPU
from tests.model.attacks.forecasts.models import ask, dense, origins_of, with_counts


def attacked(origin, request):
    result = attack_origin(origin, request, no_progress)[0]
    return Outcome.of(result.found, request), result


def test_the_stored_forecasters_give_the_backtest_and_the_served_one_would_not(model):
    found = origins_of(model, phantoms=True)
    for origin in found:
        np.testing.assert_allclose(origin.clean[0], origin.truths[0].stored, rtol=1e-4)
    served = model.predictor.weights.forecasters.served("a")
    assert not torch.equal(
        served.shares.slopes["own 2"], found[0].forecaster.shares.slopes["own 2"]
    )


@settings(max_examples=8)
@given(
    kind=st.sampled_from([FgsmRequest, PgdRequest, NoiseRequest]),
    epsilon=st.sampled_from([0.1, 1]),
    slack=st.sampled_from([0, 1.5]),
    rows=st.just(range(60)) | st.lists(st.integers(0, 59), min_size=1),
)
def test_an_attack_keeps_to_its_budget_and_its_history_gives_its_figure(
    model, kind, epsilon, slack, rows
):
    noise, city = kind is NoiseRequest, model.checkpoint.city
    request = kind(epsilon=epsilon, **{"steps": 1} if noise else {"slack": slack})
    origin = origins_of(model, rows=rows, phantoms=adds_phantoms(request))[-1]
    outcome, result = attacked(origin, request)
    clean = dense(origin, origin.cells.clean)
    free = (origin.cells.panel.known.numpy() & np.isin(range(60), rows))[..., None]
    for finding in result.found:
        counts = dense(origin, finding.point)
        reach = np.inf if noise else (finding.epsilon * clean + slack) * 1.00001
        assert (counts >= 0).all() and (abs(counts - clean) <= np.where(free, reach, 0)).all()
    a, b = dense(origin, outcome.attacked.point)
    panel = Panel.of(with_counts(city, a=a, b=b), ["a", "b"], CPU)
    mean, known = origin.forecaster(panel, origin.places)[0].numpy(), np.arange(60) != 3
    y = city.histories["a"].counts.toarray()[:, -1:]
    assert deviance(y[known], mean[known]) == pytest.approx(outcome.attacked.assessment.harm, 1e-3)


@dataclass
class Average:
    """It forecasts each region's mean so far, and a half."""

    masked: bool = False
    targets = ("a", "b")

    def __call__(self, panel, places):
        values = panel.values.detach() + 0 * panel.values if self.masked else panel.values
        return 0.5 + panel.filtered(torch.full((panel.length, 1), 1 / panel.length), values)


def linear(model, masked=False):
    origin = replace(origins_of(model, phantoms=True)[-1], forecaster=Average(masked))
    truth = replace(origin.truths[0], stored=origin.clean[0].double().numpy())
    return replace(origin, truths={0: truth}), truth


def extremes(origin, epsilon, slack):
    """[2, N, 1], the least and the most that each region's forecast can be made."""
    counts = dense(origin, origin.cells.clean)[0]
    reach = epsilon * counts + slack
    return 0.5 + np.stack([(counts - reach).clip(0), counts + reach]).mean(2, keepdims=True)


@pytest.mark.parametrize(
    ("kind", "epsilon", "slack"), [(FgsmRequest, 0.01, 0), (PgdRequest, 0.5, 0), (PgdRequest, 1, 2)]
)
def test_the_attack_reaches_the_known_optimum(model, kind, epsilon, slack):
    origin, truth = linear(model)
    ends = extremes(origin, epsilon, slack)
    # The deviance is convex in the forecast, so each region's worst lies at one end.
    worst = [max(deviance(truth.observed[i], end[i]) for end in ends) for i in range(60) if i != 3]
    found = attacked(origin, kind(epsilon=epsilon, slack=slack))[0].attacked
    assert 0.995 * np.mean(worst) < found.assessment.harm < 1.0001 * np.mean(worst)
    assert found.source == "gradient"


def test_the_attack_on_the_top_regions_reaches_the_known_optimum(model):
    origin, truth = linear(model)
    lowest, highest = extremes(origin, 0.15, 0)[..., 0]
    rest = np.setdiff1d(np.flatnonzero(truth.known), truth.top)
    swaps = (np.sort(highest[rest])[::-1][:10] > np.sort(lowest[truth.top])).sum()
    assert 1 < attacked(origin, FgsmRequest(epsilon=0.15))[1].most_top_changed == swaps < 10


def test_a_control_catches_masked_gradients(model):
    outcome, result = attacked(linear(model, masked=True)[0], FgsmRequest())
    assert outcome.attacked.source == "search"
    assert outcome.attacked.assessment.harm > outcome.trials[0].assessment.harm == result.clean.harm


@pytest.mark.parametrize("budget", [{}, {"slack": 1}, {"epsilon": 10, "slack": 100}])
def test_the_forecasters_gradients_are_not_masked(model, budget):
    """The last budget reaches past the cap on outliers."""
    origin = origins_of(model, phantoms=True)[-1]
    gradient, random, search = attacked(origin, PgdRequest(**budget))[0].trials
    longer = attacked(origin, PgdRequest(steps=12, **budget))[0].attacked
    assert gradient.assessment.harm > max(random.assessment.harm, search.assessment.harm)
    assert gradient.assessment.harm > 0.9 * longer.assessment.harm


def test_a_large_city_opens_its_latest_empty_cells_and_says_so(model, monkeypatch):
    request = FgsmRequest(epsilon=0, slack=1, tasks=["forecast:a"], nearest=0)

    def phantom_periods():
        origin = origins_of(model, phantoms=True)[-1]
        point = attacked(origin, request)[0].attacked.point
        return origin.cells.panel.cells[1, (origin.cells.clean == 0) & (point == 1)].unique()

    assert phantom_periods().tolist() == [*range(7)]
    monkeypatch.setattr(history, "MAX_PHANTOM_CELLS", 2 * 119)
    assert phantom_periods().tolist() == [5, 6]
    assert "only in the last 2 periods" in ask(model, request).threat_model
