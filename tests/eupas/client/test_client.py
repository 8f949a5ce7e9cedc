import re

import httpx
import numpy as np
import pytest
import shapely

from eupas import (
    ApiError,
    CertifyRequest,
    Client,
    EupasError,
    FgsmRequest,
    NoiseRequest,
    PgdRequest,
    PushRequest,
)
from eupas.client import http as client_http
from eupas.model.schemas.regions import Page
from tests.servers import serve

KEY = "a-key-for-the-client-tests"
ENDLESS = PgdRequest(steps=2_000, restarts=4)


@pytest.fixture(scope="module")
def server(checkpoint_dir):
    with serve(checkpoint_dir, api_key=KEY) as server:
        yield server


@pytest.fixture
def client(server):
    with Client(server.url, api_key=KEY) as client:
        yield client


def test_it_covers_every_route_of_the_schema(client, server, checkpoint):
    sent = []
    client.http.event_hooks["request"].append(sent.append)
    point = shapely.point_on_surface(checkpoint.city.geography.shapes[7])
    jobs = []
    quick = {"tasks": ["crime"], "seed": 1}

    assert client.cities()[0].city == client.model().city == "synthetic"
    assert len(client.regions()) == len(client.shapes().features) == 60
    assert client.locate(lon=point.x, lat=point.y) == client.region(7)
    assert client.embeddings()[7] == client.embedding(7)
    assert len(client.similar(7, k=3).similar) == 3
    assert all(not p.lower <= p.observed <= p.upper for p in client.outliers("crime").predictions)
    assert (
        client.explain("crime", 7).prediction == client.predict("crime", 7).predictions[0].baseline
    )
    assert client.effects("checkin").effects[0].direction == "up"
    assert len(client.forecast("crime", np.array([7, 9]), horizon=2).forecasts) == 4
    assert len(client.history("crime", 7).history) == client.model().histories["crime"].periods
    assert client.trends("crime").window == 12
    assert len(client.rates("crime", "population").regions) == 60
    assert client.brief("crime", horizon=2).title == "Crime in Synthetic, January to February 2025"
    assert client.land_use(4).k == 4
    for kind in (FgsmRequest, PgdRequest, NoiseRequest):
        assert client.robustness(kind(**quick), on_job=jobs.append).parameters == kind(**quick)
    reach = client.push(PushRequest(region_id=7)).targets["crime"]
    assert reach.lowest < reach.prediction < reach.highest
    assert list(client.records().targets) == ["crime", "checkin"]
    assert client.certify(CertifyRequest(targets=["crime"])).targets["crime"].certified_mae > 0
    assert client.job(jobs[0].id).status == client.cancel(jobs[0].id).status == "done"
    assert (client.health().status, client.readiness().status) == ("alive", "ready")
    assert "# TYPE" in client.metrics()

    for path, methods in server.http.get("/openapi.json").json()["paths"].items():
        pattern = re.sub(r"\{\w+\}", "[^/]+", path)
        used = {
            request.method.lower() for request in sent if re.fullmatch(pattern, request.url.path)
        }
        assert used == set(methods), path


def test_errors_carry_the_servers_message(client):
    with pytest.raises(ApiError, match=r"Unknown target 'crimes'\. Did you mean 'crime'") as fault:
        client.predict("crimes")
    assert fault.value.status == 404
    with pytest.raises(ApiError, match="greater than or equal to 2") as fault:
        client.land_use(1)
    assert fault.value.problem.errors[0].field == "query.k"


def test_the_key_comes_from_the_environment(server, monkeypatch):
    monkeypatch.delenv("EUPAS_API_KEY", raising=False)
    with Client(server.url) as client, pytest.raises(ApiError, match="API key"):
        client.model()
    monkeypatch.setenv("EUPAS_API_KEY", f"{KEY}\n")
    with Client(server.url) as client:
        assert client.model().regions == 60


def test_a_job_can_time_out_and_be_cancelled(server, client):
    impatient = Client(server.url, api_key=KEY, job_timeout=0)
    with impatient, pytest.raises(TimeoutError, match="is still"):
        impatient.robustness(ENDLESS)
    with pytest.raises(ApiError, match="cancelled"):
        client.robustness(ENDLESS, on_job=lambda job: client.cancel(job.id))


def answering(*responses):
    """A connection whose every request gets the next response, or raises it."""
    waiting = list(responses)

    def answer(request):
        if isinstance(response := waiting.pop(0), Exception):
            raise response
        return response

    http = httpx.Client(base_url="http://me:secret@mock", transport=httpx.MockTransport(answer))
    return client_http.Connection(http, None)


def test_a_busy_service_is_asked_again_a_few_times():
    busy = httpx.Response(503, headers={"Retry-After": "0"}, text="<h1>Busy</h1>")
    assert answering(*[busy] * 3, httpx.Response(200)).send("GET", "model").is_success
    with pytest.raises(ApiError, match="503 Service Unavailable"):
        answering(*[busy] * 4).send("GET", "model")


def test_an_unreachable_service_is_named():
    with pytest.raises(EupasError, match=r"No answer from http://mock/?: refused"):
        answering(httpx.ConnectError("refused")).send("GET", "model")


def test_pages_of_two_checkpoints_are_not_mixed():
    page = {"total": 2, "next_offset": 1}
    pages = [httpx.Response(200, json=page, headers={"X-Checkpoint": digest}) for digest in "ab"]
    with pytest.raises(EupasError, match="retrained"):
        list(answering(*pages).pages(Page, "regions"))
