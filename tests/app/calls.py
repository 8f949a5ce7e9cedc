"""Requests that many of the service's tests make."""

from prometheus_client.parser import text_string_to_metric_families

from tests.servers import eventually


def attack(http, seed=0, **params):
    return http.post("/robustness/fgsm", json={"tasks": ["crime"], "seed": seed}, params=params)


def running_attack(http, seed):
    """The address of an attack that has reached its gate."""
    location = attack(http, seed, wait=0).headers["Location"]
    eventually(lambda: http.get(location).json()["progress"] == 0.5)
    return location


def scenario(http, scale=1.2, **params):
    edit = {"region_id": 12, "table": "trips", "scale": scale}
    return http.post("/predict/crime", json={"scenario": [edit]}, params=params)


def metric(http, name, **labels):
    """The sum of the samples that have these labels."""
    families = text_string_to_metric_families(http.get("/metrics").text)
    samples = [sample for family in families for sample in family.samples]
    return sum(s.value for s in samples if s.name == name and labels.items() <= s.labels.items())


def problem(response, status):
    """The detail of a problem document with this status."""
    assert response.status_code == status, response.text
    assert response.headers["Content-Type"] == "application/problem+json"
    assert response.json()["status"] == status
    return response.json()["detail"]
