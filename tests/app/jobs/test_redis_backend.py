import json

import pytest

from eupas.app.errors import UnavailableError
from eupas.app.jobs.records import Task
from eupas.app.jobs.redis_backend import RedisBackend
from eupas.app.jobs.store import JobStore
from eupas.app.settings import ServiceSettings
from eupas.model.questions.registry import LAND_USE
from eupas.model.schemas.land_use import LandUseRequest
from tests.app.calls import attack
from tests.servers import ended, eventually


def backend_on(redis, **settings):
    return RedisBackend(redis.url, ServiceSettings.load(**settings))


def test_results_are_json_within_the_bound(redis):
    backend = backend_on(redis, cache_mb=0.01)
    for n in range(50):
        backend.put_result(str(n), json.dumps({"n": n, "padding": "x" * 1_000}).encode())
    names = redis.client.keys("eupas:result:*")
    assert 9_000 < sum(map(redis.client.strlen, names)) <= 0.01 * 2**20
    assert all(redis.client.ttl(name) > 0 for name in names)
    assert json.loads(redis.client.get("eupas:result:49"))["result"]["n"] == 49


def test_the_key_depends_on_checkpoint_code_and_request(monkeypatch):
    def key(digest="a", k=3):
        return Task.of(digest, LAND_USE, LandUseRequest(k=k)).key

    keys = {key(), key(), key(digest="b"), key(k=4)}
    monkeypatch.setattr("eupas.app.jobs.records.CODE_VERSION", "next")
    assert len(keys | {key()}) == 4


def test_a_job_that_never_reached_the_queue_does_not_stay_pending(redis, monkeypatch):
    def fail(task):
        raise UnavailableError("down")

    store = JobStore(backend_on(redis), ServiceSettings.load())
    task = Task.of("a", LAND_USE, LandUseRequest())
    with monkeypatch.context() as patch, pytest.raises(UnavailableError):
        patch.setattr("eupas.app.jobs.store._SENDING_SECONDS", 0.1)
        patch.setattr(store.backend, "send", fail)
        store.submit(task)
    eventually(lambda: store.get(task.key).status.status == "failed")
    assert store.submit(Task.of("a", LAND_USE, LandUseRequest()))


def test_a_worker_never_answers_for_another_checkpoint(redis, open_api, retrained_dir):
    other = open_api(retrained_dir, redis_url=redis.url)
    api = open_api(redis_url=redis.url, worker=False, orphan_seconds=2)
    assert attack(other).status_code == 200
    job = ended(api, attack(api, wait=0).headers["Location"])
    assert job["status"] == "failed" and "No worker holds" in job["error"]["detail"]
    assert api.get("/readyz").json()["computes"] is False
    assert api.get("/readyz?strict=true").status_code == 503
