"""Schemathesis against a real server: no request gives a 5xx, and every answer fits the schema."""

import json
import re

import schemathesis
from hypothesis import HealthCheck, given, settings
from schemathesis import GenerationMode
from schemathesis.specs.openapi import checks

from tests import servers

EXAMPLES = 8
CHECKS = [
    schemathesis.checks.not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
KNOWN = {"region_id": "12", "target": "crime", "table": "pois", "category": "bar"}
KNOWN |= {"per": "population", "window": 3, "in_city": "synthetic"}
DROPPED = ("city", "tables", "tasks", "targets", "region_ids", "wait")
CEILINGS = {"steps": 1, "restarts": 1, "k": 12}


def with_known_names(value):
    """Random names all end in a 404. These let the other random values reach the model."""
    if isinstance(value, list):
        return [with_known_names(item) for item in value]
    if not isinstance(value, dict):
        return value
    return {k: KNOWN.get(k) or with_known_names(v) for k, v in value.items() if k not in DROPPED}


def send(http, case):
    response = case.call_and_validate(checks=CHECKS, timeout=60)
    if response.status_code != 202:
        return response.status_code
    error = servers.ended(http, f"/jobs/{response.json()['id']}")["error"]
    assert not error or error["status"] < 500, error
    return error["status"] if error else 200


def fuzz(http, operation, mode):
    """The statuses that the operation answered, at once or at the end of its job."""
    statuses = set()

    @given(operation.as_strategy(generation_mode=mode))
    @settings(max_examples=EXAMPLES, suppress_health_check=list(HealthCheck))
    def call(case):
        for name, ceiling in CEILINGS.items():
            if isinstance(case.body, dict) and isinstance(case.body.get(name), int | float):
                case.body[name] = min(case.body[name], ceiling)
        if (status := send(http, case)) == 404:
            for part in ("path_parameters", "query", "body"):
                setattr(case, part, with_known_names(getattr(case, part)))
            status = send(http, case)
        statuses.add(status)

    call()
    return statuses


def test_every_route_keeps_to_its_schema(checkpoint_dir, subtests):
    with servers.serve(checkpoint_dir, wait_seconds=10) as api:
        for found in schemathesis.openapi.from_url(f"{api.url}/openapi.json").get_all_operations():
            operation = found.ok()
            with subtests.test(operation.label):
                statuses = fuzz(api.http, operation, GenerationMode.POSITIVE)
                # No random point lies in the city, and no random text names a job.
                assert 200 in statuses or operation.path.startswith(("/locate", "/jobs"))
                if operation.query:
                    fuzz(api.http, operation, GenerationMode.NEGATIVE)
        assert "met a bug" not in api.log


def test_every_answer_has_an_example(api):
    document = api.get("/openapi.json").json()
    schemas = document["components"]["schemas"]

    def has_example(part):
        text = json.dumps(part)
        named = re.findall(r'"#/components/schemas/([^"]+)"', text)
        return '"examples"' in text or any(has_example(schemas[name]) for name in named)

    without = [
        path
        for path, operations in document["paths"].items()
        for operation in operations.values()
        if not has_example(operation["responses"]["200"])
    ]
    assert without == ["/metrics"]
