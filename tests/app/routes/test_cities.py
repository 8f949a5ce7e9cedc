import re

from tests.app.calls import metric


def test_cities_are_listed_with_the_default_first(api, checkpoint):
    first, second = api.get("/cities").json()["cities"]
    assert (first["city"], first["checkpoint"]) == ("synthetic", checkpoint.digest)
    assert (second["city"], second["has_polygons"]) == ("bare", False)
    assert api.get("/model").json()["city"] == "synthetic"
    assert api.get("/model?city=bare").json()["targets"] == ["income/head"]


def test_the_model_card_has_the_evaluation_and_the_limits(api, checkpoint):
    card = api.get("/model").json()
    assert card["evaluation"] == checkpoint.evaluation.model_dump(mode="json")
    assert card["tables"]["pois"] == list(checkpoint.city.tables["pois"].categories)
    assert card["synthetic"] and card["credit"] == checkpoint.city.credit
    for words in ("synthetic", "reporting and policing", "places, never people"):
        assert words in " ".join(card["limits"])


def test_the_docs_need_no_other_host(api):
    addresses = re.findall(r'(?:src|href)="([^"]+)"', api.get("/docs").text)
    assert len(addresses) >= 2
    for address in addresses:
        assert address.startswith("/docs/") and api.get(address).status_code == 200


def test_metrics_count_by_route_pattern(open_api):
    api = open_api(worker=False)
    for path in ("1/embedding", "1/embedding", "2/embedding", "nowhere/embedding"):
        api.get(f"/regions/{path}")
    api.get("/invented")
    route, count = "/regions/{region_id}/embedding", "eupas_request_duration_seconds_count"
    assert metric(api, count, route=route, status="200") == 3
    assert metric(api, count, route=route, status="404") == 1
    assert metric(api, count, route="other") == 1
    assert metric(api, "eupas_cache_requests_total", route=route, result="hit") == 1
