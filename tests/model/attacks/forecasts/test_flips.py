"""Each number is checked by editing the history, and asking what the service asks."""

from dataclasses import replace
from itertools import combinations_with_replacement

import numpy as np
import pytest

from eupas.model.attacks.forecasts.hot_spots import hot_spot_flips
from eupas.model.forecast.hot_spots import Neighbourhoods, hot_spots
from eupas.model.forecast.panel import Panel
from eupas.model.forecast.trends import trends
from eupas.model.questions.registry import QUESTIONS
from eupas.model.schemas.base import no_progress
from eupas.model.schemas.robustness import FgsmRequest
from tests.conftest import CPU
from tests.model.attacks.forecasts.models import ask, one_fewer, tampered
from tests.model.forecast import cities

(TRENDS,) = (question for question in QUESTIONS.values() if question.read is trends)


def clustered(seed, level=0.5, even=False):
    """100 regions over two years, with a busy block. Region 0 is unknown."""
    rng = np.random.default_rng(seed)
    areas = np.ones(100) if even else rng.lognormal(0, 0.5, 100)
    rates = np.full((5, 20), level)
    rates[1:4, 5:9] *= 3
    counts = rng.poisson((rates.ravel() * areas)[:, None], (100, 24))
    return cities.city_of(counts, unknown=[0], geography=cities.grid(100, areas))


def flips(city, nearest, chosen=range(100)):
    return hot_spot_flips(city, "y", np.isin(range(100), chosen), nearest, no_progress)


def listed(city, changes=None):
    found = cities.ask(TRENDS, tampered(city, "y", changes or {}, 12))
    return {region.region_id for region in found.regions if region.hot_spot}


@pytest.mark.parametrize(("seed", "level"), [(0, 0.5), (1, 0.15), (2, 10)])
def test_so_many_reports_flip_a_region_and_one_fewer_does_not(seed, level):
    city = clustered(seed, level)
    found, before = flips(city, 4), listed(city)
    assert found.listed == len(before) and found.recent == cities.ask(TRENDS, city).recent
    for side, was in ((found.on, False), (found.off, True)):
        assert len(side) == (min(4, len(before)) if was else 4)
        assert [f.reports for f in side] == sorted(f.reports for f in side)
        for flip in side:
            assert flip.reports == sum(map(abs, flip.changes.values()))
            assert (flip.region_id in before) == was
            assert (flip.region_id in listed(city, flip.changes)) != was
            assert (flip.region_id in listed(city, one_fewer(flip.changes))) == was
    assert f"Adding {found.on[0].reports} report" in found.summary


def test_no_placement_around_a_region_does_it_with_fewer():
    city = clustered(0)
    places, counts = Neighbourhoods.of(city, np.arange(1, 100)), recent(city)[1:]
    flip = next(flip for flip in flips(city, 4).on if flip.reports > 2)
    row = city.row(flip.region_id) - 1
    assert flip.reports < 8
    for rows in combinations_with_replacement(places.members(row), flip.reports - 1):
        assert not places.is_hot(counts + np.bincount(rows, minlength=99), row)


def recent(city):
    return city.histories["y"].counts.toarray()[:, -12:].sum(1)


@pytest.mark.parametrize(("seed", "level"), [(0, 0.5), (1, 0.05), (2, 0.1), (3, 0)])
def test_the_quick_test_of_one_region_agrees_with_the_list(seed, level):
    city = clustered(seed, level)
    places, counts = Neighbourhoods.of(city, np.arange(100)), recent(city)
    assert [places.is_hot(counts, i) for i in range(100)] == hot_spots(city, counts).hot.tolist()


def test_only_the_chosen_regions_change():
    city = clustered(0, even=True)
    found = flips(city, 5, chosen=[0, 46, 97])
    assert [f.region_id for f in (*found.on, *found.off)] == ["97", "46"]
    assert all(f.changes.keys() <= {"46", "97"} for f in (*found.on, *found.off))
    # One busy region is no cluster, however busy.
    assert found.on[0].reports is None and "97" not in listed(city, {"97": 100_000})
    assert "46" not in listed(city, found.off[0].changes)


def test_a_batch_of_reports_elsewhere_can_hide_a_hot_spot():
    city = clustered(1, 0.15)
    found = flips(city, 1, chosen=[24, 47])
    assert found.off[0].changes == {"24": 2} and listed(city) - listed(city, {"24": 2}) >= {"47"}
    assert "Adding 2 reports elsewhere would take Region 47 off it." in found.summary


def test_regions_without_neighbours_have_no_list():
    city = replace(clustered(0), geography=None, attributes={"x": np.arange(100.0)})
    assert flips(city, 5) is None


@pytest.mark.parametrize(("target", "free"), [("a", 30), ("b", 60)])
def test_so_many_reports_change_the_top_regions_and_one_fewer_does_not(model, target, free):
    city, predictor = model.checkpoint.city, model.predictor

    def top(changes):
        panel = Panel.of(tampered(city, target, changes, 8), ["a", "b"], CPU)
        mean = predictor.forecast(predictor.counts, panel)["ab".index(target), :, 0]
        return {city.ids[row] for row in mean.topk(10).indices}

    request = FgsmRequest(
        epsilon=0, tasks=[f"forecast:{target}"], nearest=1, region_ids=range(free)
    )
    found = ask(model, request).forecasts[target].top_flips
    for (flip,), was in ((found.on, False), (found.off, True)):
        assert list(flip.changes) == [flip.region_id] and int(flip.region_id) < free
        assert (
            (flip.region_id in top({})) == (flip.region_id in top(one_fewer(flip.changes))) == was
        )
        assert (flip.region_id in top(flip.changes)) != was
