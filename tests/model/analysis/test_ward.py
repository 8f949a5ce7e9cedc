import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from sklearn.cluster import AgglomerativeClustering
from sklearn.feature_extraction import grid_to_graph
from sklearn.metrics import adjusted_rand_score

from eupas.model.analysis.ward import ward
from eupas.model.schemas.base import no_progress


def both(side, k, seed):
    rng, near = np.random.default_rng(seed), csr_array(grid_to_graph(side, side))
    x = np.sin(np.indices((side, side)).reshape(2, -1).T @ rng.normal(0, 8 / side, (2, 5)))
    x += rng.normal(0, 0.3, x.shape)
    theirs = AgglomerativeClustering(k, connectivity=near).fit_predict(x)
    return x, near, ward(x, near, k, no_progress), theirs


@pytest.mark.parametrize(("k", "seed"), [(2, 0), (7, 1), (40, 2)])
def test_a_small_city_gets_scikit_learns_clusters(k, seed):
    assert adjusted_rand_score(*both(15, k, seed)[2:]) == 1


def test_a_large_citys_clusters_are_connected_and_as_tight():
    x, near, ours, theirs = both(70, 30, 0)

    def scatter(labels):
        return sum(x[labels == c].var(0).sum() * (labels == c).sum() for c in range(30))

    assert scatter(ours) < 1.05 * scatter(theirs)
    assert {connected_components(near[ours == c][:, ours == c])[0] for c in range(30)} == {1}
