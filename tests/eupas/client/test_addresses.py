"""What the client puts in an address, and whom it lets see the key."""

from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest
import torch

from eupas import Client
from eupas.model.errors import EupasError
from eupas.model.settings import settings_for
from eupas.model.storage.checkpoint import save_checkpoint
from eupas.training.fit.trainer import train
from tests import servers

ENDINGS = ("embedding", "similar", "history", "explanation", "embedding/embedding", "", "../a")
IDS = ("a", *(f"a/{end}" for end in ENDINGS), "a%2Fembedding", "a?b#c", "a\nb", " +&", "/", "1.0")
TARGET = "crime/embedding?"


@pytest.fixture(scope="module")
def service(city, tmp_path_factory):
    odd = replace(
        city,
        ids=(*IDS, *(f"r{i}" for i in city.ids[len(IDS) :])),
        **{part: {TARGET: getattr(city, part)["crime"]} for part in ("targets", "histories")},
    )
    folder = tmp_path_factory.mktemp("odd") / "checkpoint"
    save_checkpoint(train(odd, settings_for(epochs=2), torch.device("cpu")), folder)
    with servers.serve(folder) as process:
        yield process


@pytest.mark.parametrize("region_id", IDS)
def test_an_id_that_looks_like_a_route_names_its_own_region(service, region_id):
    with Client(service.url) as client:
        answers = [
            client.region(region_id),
            client.embedding(region_id),
            client.similar(region_id),
            client.history(TARGET, region_id),
            client.explain(TARGET, region_id),
            *client.predict(TARGET, region_id).predictions,
            *client.forecast(TARGET, region_id).sums,
        ]
    assert [answer.region_id for answer in answers] == [region_id] * 7


def test_the_cache_tells_an_encoded_slash_from_a_bare_one(service):
    for _ in range(2):
        assert service.http.get("/regions/a/embedding").json()["region_id"] == "a"
        assert service.http.get("/regions/a%2Fembedding").json()["region_id"] == "a/embedding"


@pytest.fixture
def proxy(monkeypatch):
    """A proxy, set in the environment, that notes each request and passes none on."""

    class Noting(BaseHTTPRequestHandler):
        def do_GET(self):
            server.seen.append((self.command, self.headers["Authorization"]))
            self.send_error(502)

        do_CONNECT = do_GET

    with HTTPServer(("127.0.0.1", 0), Noting) as server:
        server.seen, server.url = [], f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=(0.01,)).start()
        for case in (str.lower, str.upper):
            monkeypatch.delenv(case("no_proxy"), raising=False)
            for name in ("http_proxy", "https_proxy", "all_proxy"):
                monkeypatch.setenv(case(name), server.url)
        yield server
        server.shutdown()


@pytest.mark.parametrize("key", [None, "sesame"])
@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_service_on_this_machine_is_reached_without_the_proxy(service, proxy, host, key):
    with Client(service.url.replace("127.0.0.1", host), api_key=key) as client:
        assert client.health().status == "alive"
    assert proxy.seen == []


@pytest.mark.parametrize(
    ("scheme", "key", "named", "seen"),
    [
        ("http", "sesame", False, []),
        ("http", None, False, [("GET", None)]),
        ("https", "sesame", False, [("CONNECT", None)]),
        ("http", "sesame", True, [("GET", "Bearer sesame")]),
    ],
)
def test_only_a_proxy_that_the_caller_names_sees_the_key(
    proxy, monkeypatch, scheme, key, named, seen
):
    monkeypatch.setattr("eupas.client.client.is_loopback", lambda host: False)
    url = f"{scheme}://127.0.0.1:{servers.free_port()}"
    client = Client(url, api_key=key, proxy=proxy.url if named else None)
    with client, pytest.raises(EupasError):
        client.health()
    assert proxy.seen == seen
