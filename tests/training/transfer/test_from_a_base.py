"""What a city gets from a base, and when it gets nothing."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.pretraining import surveys
from benchmarks.real_cities import county
from eupas.model.analysis.totals import total
from eupas.model.data.city import Table
from eupas.model.errors import EupasError
from eupas.model.predictor import Predictor
from eupas.training.evaluate.folds import random_folds
from tests import needs
from tests.training.transfer.towns import CPU, brief, part, quick, unlabelled, without_trips


@pytest.fixture(scope="module")
def town(city):
    return replace(city, histories={})


@pytest.fixture(scope="module")
def guessed(town, base):
    return quick(unlabelled(town), base)


def error(trained, city):
    return np.nanmean(abs(trained.estimates.median - city.observed), 0)


def test_targets_with_no_known_value_are_served(guessed, town):
    assert guessed.city.transferred == tuple(guessed.base.transferred) == ("crime", "checkin")
    assert np.isnan(guessed.city.observed).all()
    assert not guessed.evaluation.targets
    y, e = town.observed, guessed.estimates
    assert (error(guessed, town) < 0.7 * abs(y - np.median(y, 0)).mean(0)).all()
    assert ((e.lower <= y) & (y <= e.upper)).mean() > 0.85


def test_a_total_keeps_the_doubt_about_the_citys_level(guessed, town):
    own = guessed.of_target("crime")
    whole = total(guessed, "crime", own, range(60))
    assert whole.lower < town.targets["crime"].sum() < whole.upper
    assert whole.upper - whole.lower > 2 * 3.29 * np.linalg.norm(own.deviation)


def test_the_stored_figures_are_those_of_the_differentiable_path(based):
    answer = Predictor.restore(based, CPU).clean.targets.estimates()
    for ours, stored in zip(vars(answer).values(), vars(based.estimates).values(), strict=True):
        np.testing.assert_allclose(ours, stored, 1e-6)


def test_no_order_or_spelling_changes_a_transferred_figure(guessed, town, base):
    rows = np.random.default_rng(0).permutation(60)
    shuffled = part(unlabelled(town), rows)
    tables = {
        name.upper(): Table(tuple(map(str.title, t.categories[::-1])), t.counts[:, ::-1].copy())
        for name, t in reversed(shuffled.tables.items())
    }
    unknown = {"sheds": Table(("shed", "barn"), np.arange(120.0).reshape(60, 2))}
    again = quick(replace(shuffled, tables=unknown | tables), base)
    np.testing.assert_allclose(again.estimates.upper, guessed.estimates.upper[rows], 1e-3)
    np.testing.assert_allclose(again.base_embeddings, guessed.base_embeddings[rows], atol=1e-3)
    assert [m.input for m in again.base.inputs if not m.matched] == ["sheds", "attributes"]


def test_numbered_categories_never_match(teachers, town):
    def numbered(city):
        counts = city.tables["pois"].counts
        return replace(
            city, tables={"pois": Table(tuple(map(str, range(counts.shape[1]))), counts)}
        )

    use = quick(unlabelled(numbered(town)), brief([*map(numbered, teachers[:2])])).base
    (pois,) = (m for m in use.inputs if m.input == "pois")
    assert (pois.matched, pois.categories) == (True, [])  # Its total does.
    assert pois.unmatched == len(town.tables["pois"].categories)


def test_a_missing_input_widens_the_intervals(guessed, town, base):
    poorer = quick(unlabelled(town, tables={"pois": town.tables["pois"]}), base)
    assert poorer.base.lacking == ["land_use"]
    assert 0.5 < poorer.base.matched < guessed.base.matched == 1
    before, after = (Predictor.restore(c, CPU).regions.targets["crime"] for c in (guessed, poorer))
    assert (after.variance > before.variance).all()


@pytest.mark.parametrize("tables", [[], ["land_use"]])
def test_too_little_in_common_is_refused(town, base, tables):
    bare = without_trips(town, tables={name: town.tables[name] for name in tables})
    with pytest.raises(EupasError, match=r"Too little of synthetic .* also has trips"):
        quick(bare, base)


def test_counts_of_another_scale_give_no_level(town, base):
    tables = {name: Table(t.categories, 100 * t.counts) for name, t in town.tables.items()}
    trained = quick(unlabelled(town, trips=100 * town.trips, tables=tables), base)
    assert not trained.city.targets
    assert all("far from those of every city" in why for why in trained.base.withheld.values())
    assert len(trained.base.withheld) == 2


def test_known_values_correct_the_base_whatever_their_unit(town, base):
    (few,) = surveys(town, 1)
    alone, guided = (quick(few, start) for start in (None, base))
    assert (error(guided, town) / error(alone, town)).mean() < 0.95
    scaled = replace(few, targets={name: 1000 * y for name, y in few.targets.items()})
    np.testing.assert_allclose(
        quick(scaled, base).estimates.median, 1000 * guided.estimates.median, 1e-3
    )
    for name, target in guided.evaluation.targets.items():
        assert target.random_folds.without_base == alone.evaluation.targets[name].random_folds.model


def test_a_base_that_means_something_else_by_the_name_does_no_harm(town, base):
    sites = town.geography.centres
    other = replace(
        town, targets={"crime": 50 + 10 * np.sin(sites[:, 0]), "checkin": 9 + sites[:, 1]}
    )
    for target in quick(other, base).evaluation.targets.values():
        assert target.random_folds.model.mae < 1.05 * target.random_folds.without_base.mae


def test_no_regions_own_value_reaches_its_prediction(town, base):
    one = replace(town, targets={"crime": town.targets["crime"]})
    held_out = random_folds(one)[:, 0] == 2
    changed = replace(one, targets={"crime": np.where(held_out, 500, town.targets["crime"])})
    before, after = (quick(c, base, defence=0.04).of_target("crime") for c in (one, changed))
    for name in ("prediction", "lower", "upper"):
        np.testing.assert_allclose(*(getattr(e, name)[held_out] for e in (before, after)), 1e-4)
    assert not np.allclose(before.prediction[~held_out], after.prediction[~held_out], 0.01)


def test_a_checkpoints_city_can_be_trained_again(based):
    assert list(quick(replace(based.city, histories={}), None).city.targets) == ["crime"]


def test_real_counties():
    names = "cincinnati", "memphis", "new-orleans", "portland", "providence", "milwaukee"
    *others, city = (county(needs.shared("counties") / name) for name in names)
    base, (few,) = brief(others, 300), surveys(city, 1)
    alone, guided, none = quick(few, None), quick(few, base), quick(unlabelled(city), base)
    assert (error(guided, city) / error(alone, city)).mean() < 0.9
    plain = np.nanmean(abs(city.observed - np.nanmedian(city.observed, 0)), 0)
    assert (error(none, city) < 0.85 * plain).all()
    assert not quick(unlabelled(city, trips=4 * city.trips), base).city.targets
