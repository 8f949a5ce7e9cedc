"""Both back ends, through the same routes."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from tests.app import faulty
from tests.app.calls import attack, metric, problem, running_attack, scenario
from tests.app.faulty import SLOW
from tests.servers import ended, eventually, finished


@pytest.fixture(params=["memory", "redis"])
def start(request, gate):
    url = request.getfixturevalue("redis").url if request.param == "redis" else None
    return partial(request.getfixturevalue("open_api"), redis_url=url)


def test_results_are_cached_by_canonical_request(start, api):
    fresh = start()
    first = scenario(fresh, 2)
    respelt = {"scenario": [{"scale": 2.0, "add": None, "table": "trips", "region_id": "12"}]}
    second = fresh.post("/predict/crime", json=respelt)
    assert (first.headers["X-Cache"], second.headers["X-Cache"]) == ("miss", "hit")
    assert first.content == second.content == scenario(api, 2).content
    assert scenario(fresh, 3).headers["X-Cache"] == "miss"


def test_a_long_attack_is_a_job_that_holds_up_nothing_else(start, gate):
    api = start()
    location = running_attack(api, SLOW)
    assert scenario(api).status_code == api.get("/clusters/land-use?k=3").status_code == 200
    assert api.get(location).json()["status"] == "running"
    gate.touch()
    job = ended(api, location)
    assert (job["status"], job["progress"]) == ("done", 1)
    assert job["result"] == attack(api, SLOW).json()


def test_a_waiting_request_is_woken_as_its_job_ends(start, gate, monkeypatch):
    monkeypatch.setattr("eupas.app.jobs.dispatch._LOOK_SECONDS", 1_000)
    api = start()
    jobs, job_id = api.app.state.service.jobs, running_attack(api, SLOW).rpartition("/")[2]

    async def follow():
        asyncio.get_running_loop().call_later(0.1, gate.touch)
        return await asyncio.wait_for(jobs.follow(job_id, wait=1_000), 60)

    assert asyncio.run(follow()).status.status == "done"


def test_identical_requests_compute_once(start, gate):
    api = start()
    with ThreadPoolExecutor(8) as pool:
        responses = list(pool.map(lambda _: attack(api, SLOW, wait=0), range(8)))
    assert len({response.headers["Location"] for response in responses}) == 1
    assert metric(api, "eupas_queue_depth") == 1
    gate.touch()
    finished(api, responses[0])
    assert eventually(lambda: metric(api, "eupas_jobs_total")) == 1


def test_a_full_queue_refuses_only_new_work_of_its_kind(start):
    api = start(queue_limit=2)
    running_attack(api, SLOW)
    waiting = attack(api, SLOW + 1, wait=0)
    refused = attack(api, SLOW + 2, wait=0)
    assert "queue is full" in problem(refused, 429) and int(refused.headers["Retry-After"]) > 0
    assert attack(api, SLOW + 1, wait=0).status_code == 202
    assert scenario(api).status_code == 200
    assert api.delete(waiting.headers["Location"]).json()["status"] == "cancelled"
    assert attack(api, SLOW + 2, wait=0).status_code == 202


def test_cancelling_frees_the_worker_and_the_request_can_be_sent_again(start, gate):
    api = start()
    location = running_attack(api, SLOW)
    assert api.delete(location).json()["status"] == "cancelled"
    assert attack(api).status_code == 200
    assert api.get(location).json()["status"] == "cancelled"
    gate.touch()
    assert attack(api, SLOW).status_code == 200
    assert api.delete(location).json()["status"] == "done"


def test_a_job_has_a_time_limit(start):
    api = start(job_seconds=0.3)
    assert "time limit" in problem(attack(api, SLOW), 504)
    assert eventually(lambda: metric(api, "eupas_jobs_total", outcome="stopped")) == 1


def test_results_expire(start):
    api = start(expiry_seconds=2)
    response = scenario(api, wait=0)
    finished(api, response)
    eventually(lambda: scenario(api).headers["X-Cache"] == "miss")


def test_the_cache_is_bounded_and_keeps_the_newest(start):
    api = start(cache_mb=0.001)
    seen = [scenario(api, scale).headers["X-Cache"] for scale in (2, 2, 3, 3, 2)]
    assert seen == ["miss", "hit", "miss", "hit", "miss"]


def test_a_failed_job_says_why_and_the_next_one_runs(start):
    api = start()
    assert "out of memory" in problem(attack(api, faulty.EXHAUSTS_CUDA), 507)
    assert "private" not in problem(attack(api, faulty.BUG), 500)
    assert attack(api).status_code == 200
