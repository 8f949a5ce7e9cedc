import pytest

from eupas.model.storage.checkpoint import load_checkpoint


def test_a_repeated_read_is_the_same_answer_under_a_new_request_id(api):
    first, second = (api.post("/predict/crime", json={"region_ids": [5]}) for _ in range(2))
    assert (first.headers["X-Cache"], second.headers["X-Cache"]) == ("miss", "hit")
    assert first.content == second.content
    assert first.headers["X-Request-ID"] != second.headers["X-Request-ID"]
    assert api.post("/predict/crime", json={"region_ids": [6]}).content != first.content


def test_a_compressed_answer_goes_only_to_clients_that_accept_it(api):
    for encoding in ("gzip", "identity") * 2:
        answer = api.get("/regions", headers={"Accept-Encoding": encoding})
        assert answer.headers.get("Content-Encoding", "identity") == encoding
        assert answer.json()["total"] == 60


@pytest.mark.parametrize(
    "path", ["/regions/1/embedding", "/regions.geojson", "/cities", "/clusters/land-use?k=3"]
)
def test_an_etag_saves_the_body(api, path):
    etag = api.get(path).headers["ETag"]
    again = api.get(path, headers={"If-None-Match": f'"other", {etag}'})
    assert (again.status_code, again.content, again.headers["ETag"]) == (304, b"", etag)
    assert api.get(path, headers={"If-None-Match": '"other"'}).status_code == 200


def test_the_kept_reads_are_bounded(open_api):
    api = open_api(worker=False, cache_mb=0.02)
    for row in range(20):
        api.get(f"/regions/{row}/embedding")
    assert api.get("/regions/19/embedding").headers["X-Cache"] == "hit"
    assert api.get("/regions/0/embedding").headers["X-Cache"] == "miss"
    assert api.get("/embeddings").status_code == 200


def test_an_answer_that_straddles_a_reload_is_not_replayed_after_a_rollback(
    open_api, retrained_dir, monkeypatch
):
    api = open_api(worker=False, reload_seconds=3_600)
    catalog = api.app.state.service.catalog
    name, first = catalog.select(None)
    second = load_checkpoint(retrained_dir)

    def reload_then_select(city):
        catalog.checkpoints[name] = second
        return name, second

    with monkeypatch.context() as patch:
        patch.setattr(catalog, "select", reload_then_select)
        assert api.get("/model").json()["checkpoint"] == second.digest
    catalog.checkpoints[name] = first
    assert api.get("/model").json()["checkpoint"] == first.digest
