"""A city that was in the base is known again, however it was built."""

from dataclasses import replace

import numpy as np
import pytest
import shapely

from eupas.model.data.city import Table
from eupas.model.data.footprint import Footprint
from eupas.model.errors import EupasError
from eupas.training.datasets.synthetic import generate_city
from eupas.training.geography import measure
from tests.training.transfer.towns import part, quick, unlabelled, without_trips


def shared(one, other):
    found = Footprint.of(one).shares_with(Footprint.of(other))
    assert bool(found) == bool(Footprint.of(other).shares_with(Footprint.of(one)))
    return found


def renamed(city, **changes):
    return replace(city, name="other", ids=tuple(f"r{i}" for i in city.ids), **changes)


@pytest.fixture(scope="module")
def real():
    """Two cities with nothing in common but their place."""
    return [replace(generate_city(60, n), synthetic=False, name=str(n)) for n in (5, 6)]


def test_training_on_a_city_of_the_base_is_refused(base, teachers):
    with pytest.raises(EupasError, match=r"learnt from town 2: .* Held-out scores would be false"):
        quick(renamed(teachers[1]), base)


def test_other_zones_of_the_same_place_overlap(real):
    assert "overlap" in shared(*real)


def test_one_shared_region_is_enough_and_a_shared_border_is_not(real):
    city, other = real
    west_first = np.argsort(city.geography.centres[:, 0])
    west, east = part(city, west_first[:30]), replace(other, geography=city.geography)
    assert not shared(west, part(east, west_first[30:]))
    assert "at least 1 of" in shared(west, part(east, west_first[29:]))


def test_a_grid_within_one_region_overlaps_it(real):
    city, other = real
    x, y = shapely.get_coordinates(shapely.centroid(city.geography.shapes[0]))[0]
    xs, ys = (a.flatten() * 1e-5 for a in np.mgrid[:6, :10])
    cells = shapely.box(x + xs, y + ys, x + xs + 1e-5, y + ys + 1e-5)
    assert shared(city, replace(other, geography=measure(cells)))


def test_without_polygons_the_data_give_a_city_away(real):
    city, other = (replace(each, geography=None) for each in real)
    assert not shared(city, other)
    shuffled = np.random.default_rng(0).permutation(60)
    assert shared(city, renamed(part(unlabelled(city), shuffled), tables={}))
    turned = {n: Table(t.categories[::-1], t.counts[:, ::-1]) for n, t in city.tables.items()}
    assert shared(
        city, renamed(part(without_trips(unlabelled(city, tables=turned)), shuffled[:25]))
    )
    assert shared(city, renamed(other, targets={"thefts": city.targets["crime"][shuffled]}))
    assert shared(city, replace(other, name=city.name))


def test_only_long_ids_are_a_sign(real):
    def numbered(first):
        ids = tuple(str(first + row) for row in range(60))
        return [replace(each, geography=None, ids=ids) for each in real]

    assert shared(*numbered(29_510_101_100))
    assert not shared(*numbered(101_100))


def test_generated_cities_are_nowhere(teachers, city):
    assert not any(shared(city, other) for other in teachers)
