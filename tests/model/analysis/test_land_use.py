from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from eupas.model.analysis.clustering import cluster
from eupas.model.analysis.land_use import land_use
from eupas.model.schemas.land_use import LandUseRequest


@pytest.mark.parametrize("options", [{}, {"k": 4}, {"k": 5, "contiguous": True}])
def test_the_answer_is_the_clustering_and_its_scores(checkpoint, city, options):
    answer = land_use(checkpoint, LandUseRequest(**options))
    labels = [assignment.cluster for assignment in answer.assignments]
    assert labels == cluster(checkpoint.embeddings, city, **options).tolist()
    assert answer.ari == pytest.approx(adjusted_rand_score(city.districts, labels))
    assert [profile.size for profile in answer.clusters] == np.bincount(labels).tolist()
    assert answer.k == len(set(labels))


def test_scores_are_null_without_districts(checkpoint, city):
    answer = land_use(replace(checkpoint, city=replace(city, districts=None)), LandUseRequest(k=3))
    assert answer.nmi is None and answer.ari is None


def test_a_planted_trait_leads_its_cluster(checkpoint, city):
    inside = cluster(checkpoint.embeddings, city, 2) == 1
    pois = city.tables["pois"]
    counts = pois.counts.copy()
    counts[:, pois.categories.index("bar")] = 7 * inside
    planted = replace(city, tables={**city.tables, "pois": replace(pois, counts=counts)})
    without, having = land_use(replace(checkpoint, city=planted), LandUseRequest(k=2)).clusters
    assert (having.traits[0].category, having.traits[0].mean) == ("bar", 7)
    assert without.traits[0].category == "bar"
    assert without.traits[0].score < 0 < having.traits[0].score
