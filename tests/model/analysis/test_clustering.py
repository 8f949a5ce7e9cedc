from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import eye_array
from scipy.sparse.csgraph import connected_components

from eupas.model.analysis import clustering
from eupas.model.analysis.clustering import cluster
from eupas.model.analysis.scores import agreement
from eupas.model.data.neighbours import neighbour_matrix
from eupas.model.errors import EupasError
from eupas.training.datasets.synthetic import generate_city


@pytest.fixture(scope="module")
def planted():
    """Six sectors of a city, each with an embedding of its own under noise."""
    city = generate_city(300)
    labels = ((np.arctan2(*city.geography.centres.T) + np.pi) / (2 * np.pi) * 6).astype(int)
    return city, labels, np.eye(16)[labels] + np.random.default_rng(0).normal(0, 0.1, (300, 16))


@pytest.mark.parametrize("contiguous", [False, True])
@pytest.mark.parametrize("sample", [1500, 100])
def test_planted_districts_and_their_number_are_found(planted, contiguous, sample, monkeypatch):
    city, labels, embeddings = planted
    monkeypatch.setattr(clustering, "_SAMPLE", sample)
    assert agreement(labels, cluster(embeddings, city, None, contiguous)).ari > 0.97


def test_contiguous_clusters_are_in_one_piece(checkpoint):
    labels, near = (
        cluster(checkpoint.embeddings, checkpoint.city, 7, True),
        neighbour_matrix(checkpoint.city),
    )
    assert [connected_components(near[labels == c][:, labels == c])[0] for c in range(7)] == [1] * 7
    assert (np.diff(np.bincount(labels)) <= 0).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("contiguous", [False, True])
def test_a_city_with_no_neighbours_at_all_is_still_clustered(planted, contiguous):
    city, _, embeddings = planted
    apart = replace(city, geography=None, trips=eye_array(300, format="csr"))
    assert set(cluster(embeddings, apart, 6, contiguous)) == set(range(6))


def test_identical_regions_are_not_split(city):
    assert not cluster(np.ones((60, 8)), city).any()


@pytest.mark.parametrize("k", [0, 1, 61])
def test_an_impossible_k_is_refused(checkpoint, k):
    with pytest.raises(EupasError, match="between 2 and 60"):
        cluster(checkpoint.embeddings, checkpoint.city, k)
