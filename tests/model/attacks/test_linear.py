"""On a linear model the best attack is known."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from eupas.model.attacks.push import push
from eupas.model.attacks.report import report
from eupas.model.schemas.robustness import FgsmRequest, PgdRequest, PushRequest
from tests.model.fakes import Formula


class Linear(Formula):
    """Both targets are a weighted sum of the region's own places."""

    def __init__(self, counts, masked=False):
        super().__init__(counts)
        self.masked = masked
        self.weights = torch.linspace(-1, 3, counts.values["pois"].shape[1])

    def predict(self, counts):
        places = counts.values["pois"]
        if self.masked:
            places = places.detach() + 0 * places
        return places, (places @ self.weights)[:, None].expand(-1, 2)


def linear_model(checkpoint, predictor, masked=False):
    model = Linear(predictor.counts, masked)
    answer = model(model.counts)
    arrays = {"embeddings": answer.embedding.numpy(), "estimates": answer.targets.estimates()}
    return replace(checkpoint, **arrays), model


def extremes(model, epsilon, slack):
    places, weights = model.counts.values["pois"].numpy(), model.weights.numpy()
    reach = epsilon * places + slack
    ends = np.stack([(places - reach).clip(0) * weights, (places + reach) * weights])
    return ends.min(axis=0).sum(axis=1), ends.max(axis=0).sum(axis=1)


@pytest.mark.parametrize(
    ("kind", "epsilon", "slack"), [(FgsmRequest, 0.1, 0), (PgdRequest, 0.1, 0), (PgdRequest, 3, 2)]
)
def test_the_attack_reaches_the_optimum(checkpoint, predictor, city, kind, epsilon, slack):
    stored, model = linear_model(checkpoint, predictor)
    optimum = abs(np.stack(extremes(model, epsilon, slack)) - city.targets["crime"]).max(axis=0)
    request = kind(epsilon=epsilon, slack=slack, tasks=["crime"])
    task = report(stored, model, request).tasks["crime"]
    assert task.attacked.mae == pytest.approx(optimum.mean(), 1e-5)
    assert task.source == "gradient"
    assert [(t.table, t.share) for t in task.tables] == [
        ("pois", 1),
        ("trips", 0),
        ("land_use", 0),
        ("attributes", 0),
    ]


def test_a_lopsided_budget_needs_regions_to_switch_sides(checkpoint, predictor):
    stored, model = linear_model(checkpoint, predictor)
    fgsm, pgd = (
        report(stored, model, kind(epsilon=3, slack=2, tasks=["crime"])).tasks["crime"].trials[0]
        for kind in (FgsmRequest, PgdRequest)
    )
    assert pgd.metrics.mae > 1.05 * fgsm.metrics.mae


def test_a_push_reaches_both_optima(checkpoint, predictor):
    stored, model = linear_model(checkpoint, predictor)
    found = push(stored, model, PushRequest(region_id=7, epsilon=0.5, slack=2)).targets["crime"]
    lowest, highest = extremes(model, 0.5, 2)
    assert (found.lowest, found.highest) == pytest.approx((lowest[7], highest[7]), abs=1e-3)


@pytest.mark.parametrize("kind", [FgsmRequest, PgdRequest])
def test_masked_gradients_are_called_misleading(checkpoint, predictor, kind):
    stored, model = linear_model(checkpoint, predictor, masked=True)
    task = report(stored, model, kind(tasks=["crime"])).tasks["crime"]
    trials = {trial.source: trial.metrics for trial in task.trials}
    assert task.gradients_misleading and "misleading" in task.summary
    assert task.attacked == trials["search"] == task.curve[3].metrics
    assert trials["search"].mae > trials["gradient"].mae
