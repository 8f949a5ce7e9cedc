from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from esda import G_Local
from libpysal.weights import WSP
from scipy.sparse import csr_matrix

from eupas.model.data.neighbours import neighbour_matrix
from eupas.model.forecast.hot_spots import hot_spots
from tests.model.forecast.cities import city_of, grid

CELLS = city_of(np.arange(400))


@pytest.mark.filterwarnings("ignore:::esda", "ignore:::libpysal")
@pytest.mark.parametrize("polygons", [True, False])
def test_z_is_esdas_among_the_known_regions(city, polygons):
    counts = city.targets["crime"].copy()
    counts[[3, 20]] = np.nan
    known = np.flatnonzero(~np.isnan(counts))
    values = counts / city.geography.areas if polygons else counts
    city = city if polygons else replace(city, geography=None)
    weights = WSP(csr_matrix(neighbour_matrix(city)[known][:, known])).to_W()
    expected = G_Local(values[known], weights, transform="B", permutations=0, star=True).Zs
    z = hot_spots(city, counts).z
    assert z[known] == pytest.approx(expected)
    assert np.isnan(z[[3, 20]]).all()


def test_p_values_are_those_of_every_shuffle():
    city, counts = city_of(np.arange(12)), np.array([0, 0, 1, 8, 4, 2, 0, 1, 0, 0, 3, 0.0])
    for row, p_value in enumerate(hot_spots(city, counts**2).p_value):
        own = counts[max(row - 1, 0) : row + 2]
        sums = np.sum(list(combinations(counts, len(own))), axis=1)
        assert p_value == pytest.approx(np.mean(sums >= own.sum()))


@pytest.mark.parametrize("level", [0.02, 1, 100])
def test_scattered_events_seldom_make_a_hot_spot(level):
    counts = np.random.default_rng(0).negative_binomial(0.5, 0.5 / (0.5 + level), (60, 400))
    assert sum(hot_spots(CELLS, row.astype(float)).hot.any() for row in counts) <= 6


def test_a_cluster_is_hot_and_large_regions_are_not():
    areas, density = np.ones((20, 20)), np.full((20, 20), 10.0)
    areas[12:17, 12:17], density[3:6, 3:6], areas[19, 0] = 20, 30, 1e-3
    counts = np.random.default_rng(0).poisson(areas * density).astype(float)
    counts[19, 0] = 1
    city = replace(CELLS, geography=grid(400, areas.ravel()))
    hot = hot_spots(city, counts.ravel()).hot.reshape(20, 20)
    assert hot[3:6, 3:6].all()
    assert hot.sum() == hot[2:7, 2:7].sum()


def test_islands_take_their_nearest_regions():
    islands = replace(CELLS, geography=replace(grid(400), borders=np.zeros((2, 0), int)))
    counts = np.random.default_rng(0).poisson(5, (20, 20)).astype(float)
    counts[3:6, 3:6] += 30
    assert hot_spots(islands, counts.ravel()).hot[84]


def test_there_are_none_without_neighbours_or_events():
    apart = city_of(np.arange(12), geography=None, attributes={"people": np.arange(12.0)})
    for found in hot_spots(apart, np.arange(12.0)), hot_spots(CELLS, np.zeros(400)):
        assert np.isnan(found.z).all()
        assert not found.hot.any()
