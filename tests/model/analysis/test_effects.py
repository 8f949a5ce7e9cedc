"""Generated cities, whose true effects are known."""

from dataclasses import replace

import numpy as np
import pytest

from eupas.model.analysis.effects import effects
from eupas.model.analysis.explanation import explain
from eupas.model.data.city import Table
from eupas.model.data.estimates import Estimates
from eupas.model.predictor import Predictor
from eupas.model.schemas.effects import EffectsRequest
from eupas.model.schemas.explanation import ExplanationRequest
from eupas.model.settings import settings_for
from eupas.training.datasets.synthetic import generate_city
from eupas.training.fit.trainer import train
from tests.conftest import CPU

TRUE = {"bar": 4, "shop": 2, "park": -5}


def with_known_effects(city, seed, noise_categories=6):
    """Noise is a table of its own. Half of it is smooth across the map, as the errors are."""
    rng, n, pois = np.random.default_rng(seed), len(city), city.tables["pois"]

    def waves(k):
        return np.sin(city.geography.centres @ rng.normal(0, 0.4, (2, k)) + rng.uniform(0, 7, k))

    smooth = np.arange(noise_categories) % 2
    noise = rng.poisson(5 * np.exp(0.7 * smooth * waves(noise_categories)))
    count = dict(zip(pois.categories, pois.counts.T, strict=True))
    rate = (120 + sum(slope * count[name] for name, slope in TRUE.items())).clip(1)
    y = rng.poisson(rate * rng.lognormal(0.08 * waves(1)[:, 0], 0.1, n))
    table = Table(tuple(f"noise {i}" for i in range(noise_categories)), noise.astype(float))
    return replace(city, tables={**city.tables, "noise": table}, targets={"y": y.astype(float)})


@pytest.fixture(scope="module")
def known():
    city = with_known_effects(generate_city(300), 0)
    return train(city, settings_for(epochs=20), CPU)


def test_the_real_drivers_are_found_with_their_size_and_nothing_else_is(known):
    found = effects(known, EffectsRequest(target="y")).effects
    assert {e.category: e.direction for e in found if e.direction != "none"} == {
        name: "up" if slope > 0 else "down" for name, slope in TRUE.items()
    }
    for effect in found:
        assert effect.lower < TRUE.get(effect.category, 0) < effect.upper


def test_explanations_put_the_real_drivers_first_with_the_right_sign(known):
    predictor, pois = Predictor.restore(known, CPU), known.city.tables["pois"]
    for name, slope in TRUE.items():
        row = pois.counts[:, pois.categories.index(name)].argmax()
        answer = explain(known, predictor, ExplanationRequest(region_id=row, target="y"))
        parts = answer.contributions
        (own,) = (part for part in parts[:2] if part.category == name)
        assert own.contribution * slope > 0 and own.supported
        assert {part.category for part in parts if part.supported} <= set(TRUE)
        assert (
            max(abs(p.contribution) for p in parts if p.table == "noise")
            < abs(own.contribution) / 4
        )
        assert answer.unexplained == pytest.approx(answer.observed - answer.prediction)


def untrained(checkpoint, city):
    """Effects read only the city and the deviations."""
    ones = np.ones((len(city), 1))
    return replace(checkpoint, city=city, estimates=Estimates(*[ones] * 6))


@pytest.mark.parametrize(("regions", "noise_categories"), [(77, 6), (200, 6), (60, 80)])
def test_some_noise_passes_for_an_effect_in_about_one_answer_in_ten(
    known, regions, noise_categories
):
    city, alarms = generate_city(regions), []
    for seed in range(100):
        checkpoint = untrained(known, with_known_effects(city, seed, noise_categories))
        found = effects(checkpoint, EffectsRequest(target="y")).effects
        alarms.append(any(e.direction != "none" for e in found if e.table == "noise"))
    assert np.mean(alarms) <= 0.13


def test_a_repeated_or_rare_category_is_left_out(known):
    pois = known.city.tables["pois"]
    extra = Table(("copy", "rare"), np.column_stack([pois.counts[:, 0], np.arange(300) < 3]))
    city = replace(
        known.city,
        tables={
            "pois": replace(
                pois,
                categories=pois.categories + extra.categories,
                counts=np.hstack([pois.counts, extra.counts]),
            )
        },
    )
    answer = effects(untrained(known, city), EffectsRequest(target="y"))
    assert answer.left_out == 3
    assert not {"office", "copy", "rare"} & {effect.category for effect in answer.effects}
