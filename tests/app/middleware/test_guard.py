import re

import pytest

from tests.app.calls import problem


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:8000", "127.0.0.1:8000", "[::1]:8000"])
def test_loopback_names_are_served(api, host):
    assert api.get("/model", headers={"Host": host}).status_code == 200


@pytest.mark.parametrize(
    "host", ["site.test", "localhost.site.test", "127.0.0.1.site.test", "localhost@site.test", ""]
)
def test_a_foreign_host_is_refused(api, host):
    api.get("/model")  # A cached answer must be refused as well.
    assert "Host" in problem(api.get("/model", headers={"Host": host}), 403)


def test_a_proxys_name_can_be_allowed(open_api):
    api = open_api(worker=False, allowed_hosts="Maps.test, other.test")
    assert api.get("/model", headers={"Host": "maps.test:443"}).status_code == 200


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://site.test"},
        {"Origin": "http://localhost:3000"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_another_site_cannot_start_work(api, headers):
    assert problem(api.post("/predict/crime", headers=headers), 403)
    assert problem(api.get("/clusters/land-use", headers=headers), 403)


def test_the_page_may_post_and_a_link_may_be_followed(api):
    own = {"Origin": "http://localhost", "Sec-Fetch-Site": "same-origin"}
    assert api.post("/predict/crime", headers=own).status_code == 200
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert api.get("/model", headers=link).status_code == 200
    assert problem(api.post("/predict/crime", headers=link), 403)


def test_every_route_but_the_probes_needs_the_key(open_api):
    api = open_api(worker=False, api_key="sesame")
    for headers in ({"Authorization": "bearer sesame"}, {"X-API-Key": "sesame"}):
        assert api.get("/model", headers=headers).status_code == 200
    for path, operations in api.get("/openapi.json").json()["paths"].items():
        for method in operations:
            for key in ("", "sesam", "sesame2"):
                address = re.sub(r"{.*?}", "1", path)
                response = api.request(method, address, headers={"X-API-Key": key})
                assert response.status_code == (200 if path in ("/healthz", "/readyz") else 401)
    assert api.get("/model").headers["WWW-Authenticate"] == "Bearer"
    assert api.get("/").status_code == api.get("/docs").status_code == 200
    for path in ("/page/%2e%2e/model", "/docs/%2e%2e/model", "/docs/assets/%2e%2e/core.py"):
        assert api.get(path).status_code == 404


def test_off_loopback_the_key_alone_decides(open_api):
    api = open_api(worker=False, host="0.0.0.0", api_key="sesame")
    assert problem(api.get("/model", headers={"Host": "maps.test"}), 401)
    assert api.get("/model", headers={"Host": "maps.test", "X-API-Key": "sesame"}).is_success
