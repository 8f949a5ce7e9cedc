from urllib.parse import quote

import numpy as np
import pytest
import shapely

from eupas.model.schemas.regions import FeatureCollection
from tests.app.calls import problem


def pages(api, path, field, **params):
    offset = 0
    while offset is not None:
        page = api.get(path, params={"offset": offset, **params}).json()
        yield from page[field]
        offset = page["next_offset"]


@pytest.mark.parametrize("limit", [7, 20, 60, 61])
def test_pages_hold_every_region_once(api, checkpoint, limit):
    ids = list(checkpoint.city.ids)
    assert [r["region_id"] for r in pages(api, "/regions", "regions", limit=limit)] == ids
    assert [f["id"] for f in pages(api, "/regions.geojson", "features", limit=limit)] == ids
    vectors = [e["embedding"] for e in pages(api, "/embeddings", "embeddings", limit=limit)]
    np.testing.assert_array_equal(vectors, checkpoint.embeddings)


@pytest.mark.parametrize("path", ["/regions", "/regions.geojson", "/embeddings"])
def test_a_page_past_the_end_is_empty(api, path):
    page = api.get(path, params={"offset": 10**30}).json()
    assert (page["total"], page["next_offset"]) == (60, None)
    assert [] in page.values()


def test_search_ignores_case_and_puts_the_exact_match_first(api, city):
    found = api.get("/regions", params={"q": city.names[41].upper()}).json()["regions"]
    assert [region["region_id"] for region in found] == ["41"]
    found = api.get("/regions?q=7&city=bare").json()["regions"]
    assert [region["region_id"] for region in found[:2]] == ["7", "007"]


def test_a_region_has_its_counts(api, city):
    region, pois = api.get("/regions/17").json(), city.tables["pois"]
    trips = city.trips.toarray()
    assert region["counts"]["trips"] == {
        "departures": trips[17].sum(),
        "arrivals": trips[:, 17].sum(),
    }
    assert region["counts"]["pois"] == dict(zip(pois.categories, pois.counts[17], strict=True))
    assert region["totals"]["pois"] == pois.counts[17].sum()
    assert region["observed"]["crime"] == city.targets["crime"][17]
    assert "17" in api.get(f"/regions/{region['borders'][0]}").json()["borders"]


@pytest.mark.parametrize("region_id", ["a/b", "007", "7", "Île 50%?", "<script>"])
@pytest.mark.parametrize("view", ["", "/embedding", "/similar"])
def test_ids_stay_text(api, region_id, view):
    answer = api.get(f"/regions/{quote(region_id, safe='')}{view}?city=bare")
    assert answer.json()["region_id"] == region_id


def test_an_unknown_value_is_null(api):
    assert api.get("/regions/007?city=bare").json()["observed"] == {"income/head": None}


def test_the_embedding_is_the_stored_one(api, checkpoint):
    answer = api.get("/regions/17/embedding")
    assert answer.json() == {"region_id": "17", "embedding": checkpoint.embeddings[17].tolist()}
    assert answer.headers["X-Checkpoint"] == checkpoint.digest


def test_similar_regions_come_best_first(api):
    scores = [region["score"] for region in api.get("/regions/17/similar?k=5").json()["similar"]]
    assert len(scores) == 5 and scores == sorted(scores, reverse=True)


def test_an_explanation_adds_up_to_the_served_prediction(api, checkpoint):
    answer = api.get("/regions/17/explanation?target=crime").json()
    total = answer["baseline"] + sum(part["contribution"] for part in answer["contributions"])
    served = checkpoint.estimates.prediction[17, checkpoint.city.target_column("crime")]
    assert total == pytest.approx(served, rel=1e-3)


def test_shapes_are_compressed_geojson(api, city):
    answer = api.get("/regions.geojson")
    assert answer.headers["Content-Type"] == "application/geo+json"
    assert answer.headers["Content-Encoding"] == "gzip"
    feature = FeatureCollection.model_validate_json(answer.content).features[3]
    shape = shapely.geometry.shape(feature.geometry)
    assert shape.hausdorff_distance(city.geography.shapes[3]) < 1e-4
    assert feature.properties.name == city.names[3]


def test_a_point_finds_its_region(api, city):
    for row in (0, 31, 59):
        point = city.geography.shapes[row].point_on_surface()
        found = api.get("/locate", params={"lon": point.x, "lat": point.y})
        assert found.json()["region_id"] == city.ids[row]
    assert "The city spans" in problem(api.get("/locate?lon=10&lat=50"), 404)


def test_a_city_without_polygons_has_no_shapes(api):
    features = api.get("/regions.geojson?city=bare").json()["features"]
    assert len(features) == 60 and {feature["geometry"] for feature in features} == {None}
    assert "no polygons" in problem(api.get("/locate?lon=0&lat=0&city=bare"), 404)
