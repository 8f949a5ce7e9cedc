from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count

from eupas.app.jobs.redis_connection import PREFIX
from tests import servers
from tests.app.calls import attack, metric, problem, running_attack, scenario
from tests.app.faulty import SLOW
from tests.servers import ended, eventually, finished

SCALES = (2 + n / 100 for n in count())


@contextmanager
def stopped(redis, stack):
    redis.kill()
    yield
    stack.enter_context(servers.redis_server(port=redis.port))


def recovered(api):
    return api.get("/readyz").json()["status"] == "ready"


def test_reads_outlive_redis_and_computing_resumes(stack, redis, replica, checkpoint_dir):
    alone = replica().http
    with_worker = stack.enter_context(servers.serve(checkpoint_dir, "--redis", redis.url)).http
    for outage in (redis.frozen(), stopped(redis, stack)):
        finished(alone, scenario(alone, next(SCALES)))
        with outage, ThreadPoolExecutor(50) as pool:
            scales = [next(SCALES) for _ in range(50)]
            refused = pool.map(lambda scale: scenario(alone, scale), scales)
            for api in (alone, with_worker):
                body = {"region_ids": [1]}
                assert api.get("/regions", params={"q": next(SCALES)}, timeout=1).is_success
                assert api.post("/predict/crime", json=body, timeout=1).is_success
            for response in refused:
                assert "Redis" in problem(response, 503) and "Retry-After" in response.headers
                assert response.elapsed.total_seconds() < 3
            finished(with_worker, scenario(with_worker, next(SCALES), wait=0))
            assert alone.get("/readyz").json()["computes"] is False
            assert with_worker.get("/readyz?strict=true").json()["status"] == "degraded"
            assert metric(alone, "eupas_redis_up") == 0
        eventually(lambda: recovered(alone) and recovered(with_worker))
    finished(alone, scenario(alone, next(SCALES)))


def test_lost_and_damaged_entries_are_recomputed(stack, redis, replica, worker, gate):
    api = replica().http
    worker()
    right = finished(api, scenario(api))
    (name,) = redis.client.keys(f"{PREFIX}result:*")
    whole = redis.client.get(name)
    for damaged in (b"\xff\x00", whole[:-9], whole.replace(b'"12"', b'"21"'), b"{}", None):
        redis.client.delete(name)
        redis.client.set(name, damaged) if damaged else redis.client.lpush(name, "another type")
        response = scenario(api)
        assert response.headers["X-Cache"] == "miss" and finished(api, response) == right

    location = running_attack(api, SLOW)
    with stopped(redis, stack):
        assert problem(api.get(location), 503)
    eventually(lambda: recovered(api))
    assert "Send the request again" in problem(api.get(location), 404)
    response = scenario(api)
    assert response.headers["X-Cache"] == "miss" and finished(api, response) == right
    finished(api, attack(api))


def test_a_job_that_ends_while_redis_is_frozen_is_delivered(redis, replica, worker, gate):
    api, process = replica().http, worker()
    location = running_attack(api, SLOW)
    with redis.frozen():
        process.wait_for_log("Redis is not answering")
        gate.touch()
        assert problem(api.get(location), 503)
    eventually(lambda: recovered(api))
    assert ended(api, location)["status"] == "done"
