from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from eupas.model.analysis.clustering import cluster
from eupas.model.analysis.land_use import land_use
from eupas.model.data.city import Table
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
    assert having.name.startswith("High in bar") and "low in bar" in without.name.lower()


def test_a_cluster_of_codes_is_named_by_its_totals_and_its_side(checkpoint, city):
    inside = cluster(checkpoint.embeddings, city, 2) == 1
    counts = np.c_[1 + 8.0 * inside, np.ones(len(city))]
    coded = replace(
        city,
        trips=type(city.trips)(city.trips.shape),
        tables={"pois": Table(("0", "1"), counts)},
        attributes={},
        geography=replace(city.geography, centres=np.c_[np.zeros(len(city)), 10.0 * inside]),
    )
    without, having = land_use(replace(checkpoint, city=coded), LandUseRequest(k=2)).clusters
    assert having.name == "High in places, in the north"
    assert without.name == "Low in places, in the south"
    assert (having.totals[0].mean, having.totals[0].city_mean) == (10, counts.sum(1).mean())
    assert all(inside[city.row(region_id)] for region_id in having.typical)
