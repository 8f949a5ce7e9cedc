from dataclasses import replace

import numpy as np
import pytest
import torch
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics.pairwise import cosine_similarity

from eupas.model.data.city import Table
from eupas.model.data.neighbours import neighbour_matrix
from eupas.model.features.fitting import fit_inputs
from eupas.model.settings import settings_for
from eupas.training.datasets.synthetic import generate_city
from tests.conftest import CPU


def adjacency(city, model="eupas", **changes):
    built = fit_inputs(city, settings_for(model, **changes), CPU).graphs()
    return built.propagate(torch.eye(len(city)).expand(len(built.relations), -1, -1)).numpy()


def test_the_papers_graphs_are_top_k_by_cosine_normalised_as_in_eq_3(city):
    tables = (TfidfTransformer().fit_transform(t.counts) for t in city.tables.values())
    expected = []
    for rows in (city.trips, city.trips.T, *tables):
        similarity = cosine_similarity(rows) - 9 * np.eye(len(city))
        chosen = similarity >= np.sort(similarity)[:, [-10]]
        expected.append(chosen | chosen.T)
    a = np.stack([*expected, neighbour_matrix(city).toarray()]) + np.eye(len(city))
    degree = a.sum(2, keepdims=True)
    found = adjacency(city, "eupas-paper", edge_ramp=1e-9)
    np.testing.assert_allclose(found, a / np.sqrt(degree * degree.swapaxes(1, 2)), atol=1e-6)


def test_ties_give_no_arbitrary_edges(city):
    same = Table(("a", "b"), np.tile([1.0, 2.0], (len(city), 1)))
    assert np.allclose(
        adjacency(replace(city, tables={"pois": same}))[2], np.eye(len(city)), atol=1e-3
    )


def test_a_large_citys_search_finds_the_exact_neighbours():
    city = generate_city(400)
    exact, sketched = adjacency(city), adjacency(city, exact_regions=256)
    np.testing.assert_allclose(sketched[2:], exact[2:], atol=1e-4)
    assert exact[:2][sketched[:2] > 0].sum() > 0.95 * exact[:2].sum()


def test_sparse_products_give_the_dense_answer_and_gradient(predictor, monkeypatch):
    def run():
        values = {k: x.clone().requires_grad_() for k, x in predictor.counts.values.items()}
        prediction = predictor(replace(predictor.counts, values=values)).targets.median
        return prediction, *torch.autograd.grad(prediction.sum(), list(values.values()))

    dense = run()
    monkeypatch.setattr("eupas.model.features.sparse.DENSE_REGIONS", 0)
    monkeypatch.setattr("eupas.model.heads.gaussian_process.BLOCK", 16)
    for found, expected in zip(run(), dense, strict=True):
        assert found.detach() == pytest.approx(expected.detach(), rel=1e-3, abs=1e-4)
