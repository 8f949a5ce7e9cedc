import pytest

from tests.app.calls import problem

JSON = {"Content-Type": "application/json"}


def edit(**fields):
    return {"scenario": [{"region_id": 1, "table": "pois", "add": 1, **fields}]}


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/regions/nowhere", None),
        ("/regions/nowhere/embedding", None),
        ("/regions/nowhere/similar", None),
        ("/regions/1/explanation?target=nowhere", None),
        ("/outliers/nowhere", None),
        ("/model?city=nowhere", None),
        ("/jobs/nowhere", None),
        ("/jobs/local-nowhere", None),
        ("/predict/nowhere", {}),
        ("/predict/crime", {"region_ids": ["nowhere"]}),
        ("/predict/crime?wait=0", edit(region_id="nowhere")),
        ("/predict/crime?wait=0", edit(table="nowhere")),
        ("/predict/crime?wait=0", edit(category="nowhere")),
        ("/robustness/pgd?wait=0", {"tasks": ["nowhere"]}),
    ],
)
def test_an_unknown_name_is_a_404_that_names_it(api, path, body):
    response = api.request("GET" if body is None else "POST", path, json=body)
    assert "nowhere" in problem(response, 404)


@pytest.mark.parametrize(
    ("path", "body", "named"),
    [
        ("/regions?limit=5001", None, "limit"),
        ("/regions/1/similar?k=0", None, "k"),
        ("/clusters/land-use?k=1", None, "k"),
        ("/clusters/land-use?wait=nan", None, "wait"),
        ("/locate?lon=nan&lat=0", None, "lon"),
        ("/locate?lon=0&lat=inf", None, "lat"),
        ("/robustness/pgd", {"epsilon": -1}, "epsilon"),
        ("/robustness/pgd", {"epsilom": 1}, "epsilom"),
        ("/robustness/pgd?epsilon=0.5", {}, "epsilon in the JSON body"),
        ("/predict/crime?region_ids=1", {}, "region_ids in the JSON body"),
        ("/robustness/pgd", {"steps": 10**9}, "steps"),
        ("/model?City=bare", None, "query.City: This route has no such parameter. Did you mean"),
        ("/clusters/land-use?K=3", None, "Did you mean 'k'?"),
        ("/regions/1/similar?k=3&k=4", None, "query.k: It is given more than once"),
        ("/regions?" + "&".join(f"n{n}=" for n in range(500)), None, "query.n19"),
        ("/regions/1/explanation", None, "query.target"),
        ("/predict/crime?target=checkin", {}, "query.target"),
        ("/predict/crime", {"target": "checkin"}, "Send target in the address"),
        ("/predict/crime", {"city": "bare"}, "body.city"),
        ("/predict/crime", [17], "JSON object"),
        ("/regions/" + "x" * 1_001, None, "path.region_id"),
        ("/jobs/local-1?Wait=3", None, "Did you mean 'wait'?"),
        ("/jobs/local-1?wait=11", None, "query.wait"),
        ("/readyz?Strict=true", None, "Did you mean 'strict'?"),
        ("/predict/crime", {"region_ids": [1] * 100_001}, "region_ids"),
        ("/predict/crime", edit(add=1e300), "scenario.0.add"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_parameter_is_a_422_that_names_it(api, path, body, named):
    response = api.request("GET" if body is None else "POST", path, json=body)
    assert named in problem(response, 422)


def test_every_route_refuses_an_unknown_parameter_and_takes_the_city(api):
    for path, operations in api.app.openapi()["paths"].items():
        for method in operations:
            assert "query.nonsense" in problem(api.request(method, f"{path}?nonsense=1"), 422)
            assert "query.city" not in api.request(method, f"{path}?city=nowhere").text


@pytest.mark.parametrize(
    "value",
    [
        b"NaN",
        b"Infinity",
        b"-Infinity",
        b"1e999",
        b"9" * 400,
        b"9" * 10_000,
        b'"\\ud800"',
        b'"\xff"',
    ]
    + [b"[" * depth + b"]" * depth for depth in (150, 100_000)]
    + [b"", b'"\\u0000"', b"true", b"{}"],
    ids=lambda value: str(value[:10]),
)
@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/robustness/pgd", b'{"epsilon": [%b], "seed": -1}'),
        ("/robustness/pgd", b'{"epsilon": %b, "seed": -1}'),
        ("/predict/crime", b'{"region_ids": [%b, "nowhere"]}'),
        ("/predict/crime", b'{"scenario": [{"region_id": 1, "table": "x", "add": %b}]}'),
    ],
)
def test_hostile_json_is_refused_cleanly(api, path, body, value):
    response = api.post(path, content=body % value, headers=JSON)
    assert response.status_code in (404, 422)
    assert len(problem(response, response.status_code)) < 2_000


def test_the_body_is_bounded_whether_or_not_its_length_is_declared(api):
    spaces = [b" " * 2**20] * 5
    for content in (b"".join(spaces), iter(spaces)):
        assert "4 MiB" in problem(api.post("/predict/crime", content=content, headers=JSON), 413)


def test_routing_faults_are_problems_too(api):
    assert "/docs" in problem(api.get("/invented"), 404)
    assert "takes POST" in problem(api.get("/predict/crime"), 405)
    assert "not valid JSON" in problem(api.post("/predict/crime", data={"a": 1}), 422)


@pytest.mark.parametrize("label", [None, "application/x-www-form-urlencoded", "text/plain"])
def test_a_json_body_is_read_whatever_its_label(open_api, label):
    api, headers = open_api(), {"Content-Type": label} if label else {}
    body = b'{"region_ids": [17]}'
    (row,) = api.post("/predict/crime", content=body, headers=headers).json()["predictions"]
    assert row["region_id"] == "17"
    from_a_website = headers | {"Origin": "https://elsewhere.example"}
    assert problem(api.post("/predict/crime", content=body, headers=from_a_website), 403)


def test_a_bug_is_logged_and_not_shown(api, monkeypatch, caplog):
    monkeypatch.setattr("eupas.model.analysis.regions.page_of", lambda *_: {}["a private detail"])
    response = api.get("/embeddings?limit=3", headers={"X-Request-ID": "trace-1"})
    assert "trace-1" in problem(response, 500)
    assert "private" not in response.text and "a private detail" in caplog.text
