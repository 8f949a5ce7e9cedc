"""What a provider's Redis does to the service."""

import json

import pytest

from eupas.app.jobs.redis_connection import PREFIX
from tests import servers
from tests.app.calls import attack, problem, running_attack, scenario
from tests.app.faulty import SLOW
from tests.app.forwarder import forwarder
from tests.servers import ended, eventually, finished


@pytest.fixture
def pair(open_api, gate):
    """Starts a worker and a replica that has none, and returns a client of the replica."""

    def start(url):
        open_api(redis_url=url)
        return open_api(redis_url=url, worker=False)

    return start


@pytest.fixture
def large(monkeypatch):
    """Every job's result is these 15 MB."""
    result = json.dumps(list(range(10**7, 10**7 + 1_500_000))).encode()
    monkeypatch.setattr("eupas.app.jobs.models.LoadedModels.compute", lambda *_: result)
    return result


def test_jobs_follow_the_primary_when_it_is_demoted(stack, redis, pair, gate):
    redis.client.config_set("repl-diskless-sync-delay", 0)
    second = stack.enter_context(servers.redis_server("--replicaof", "127.0.0.1", redis.port))
    name = stack.enter_context(forwarder(redis))
    api = pair(name.url)
    accepted = [running_attack(api, SLOW), attack(api, wait=0).headers["Location"]]
    eventually(lambda: len(second.client.keys(f"{PREFIX}job:*")) == 2)

    second.client.replicaof("NO", "ONE")
    name.target = second.port
    redis.client.replicaof("127.0.0.1", second.port)
    assert scenario(api).status_code == 200
    gate.touch()
    assert [ended(api, location)["status"] for location in accepted] == ["done", "done"]
    assert len(second.client.keys(f"{PREFIX}result:*")) == 3


def test_closed_connections_fail_no_request(redis, pair):
    api = pair(redis.url)
    for scale in (2, 3, 4):
        assert scenario(api, scale).status_code == 200
        assert redis.client.client_kill_filter(user="eupas")


@pytest.mark.parametrize("evicted", ["queue:*", "job:*", "*"])
def test_a_job_that_is_evicted_can_be_sent_again(redis, pair, gate, evicted):
    api = pair(redis.url)
    running_attack(api, SLOW)
    location = attack(api, wait=0).headers["Location"]
    redis.client.delete(*redis.client.keys(PREFIX + evicted))
    assert "Send the request again" in problem(api.get(location), 404)
    assert attack(api).status_code == scenario(api).status_code == 200


def test_a_large_result_crosses_a_slow_link(stack, redis, pair, large):
    api = pair(stack.enter_context(forwarder(redis, bits_per_second=100e6)).url)
    assert finished(api, scenario(api)) == json.loads(large)
    assert scenario(api).headers["X-Cache"] == "hit"
    with redis.frozen():
        assert "not answering" in problem(scenario(api), 503)


@pytest.mark.parametrize(
    ("limit", "advice"), [("maxmemory", "maxmemory"), ("proto-max-bulk-len", "limit on a value")]
)
def test_a_result_that_redis_never_takes_ends_its_job(redis, pair, large, limit, advice):
    api = pair(redis.url)
    redis.client.config_set(limit, "10mb")
    error = ended(api, scenario(api, wait=0).headers["Location"])["error"]
    assert error["status"] == 507 and advice in error["detail"]
    redis.client.config_set(limit, "100mb")
    assert scenario(api).content == large


def test_a_result_that_evicts_its_own_job_ends_the_request(redis, pair, large):
    api = pair(redis.url)
    redis.client.config_set("maxmemory", "10mb", "maxmemory-policy", "volatile-lru")
    response = scenario(api)
    assert response.status_code in (503, 507) and "out of memory" in response.json()["detail"]
