import pytest
from sklearn.metrics.pairwise import cosine_similarity

from eupas.model.analysis.similarity import similar
from eupas.model.schemas.similarity import SimilarRequest


@pytest.mark.parametrize(("k", "listed"), [(3, 3), (1000, 59)])
def test_similar_regions_are_the_nearest_by_cosine(checkpoint, k, listed):
    cosines = cosine_similarity(checkpoint.embeddings)[12]
    nearest = (-cosines).argsort()[1 : listed + 1]
    found = similar(checkpoint, SimilarRequest(region_id=12, k=k)).similar
    assert [int(region.region_id) for region in found] == nearest.tolist()
    assert [region.score for region in found] == pytest.approx(cosines[nearest], abs=1e-5)
