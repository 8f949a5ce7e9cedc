import time

from eupas.app.jobs.redis_queue import TAKEOVER_SECONDS
from eupas.app.jobs.store import MAX_ATTEMPTS
from tests.app import faulty
from tests.app.calls import attack, metric, problem, running_attack, scenario
from tests.app.faulty import SLOW
from tests.servers import ended, eventually, finished


def test_another_worker_finishes_a_killed_workers_jobs(replica, worker, gate):
    api, first = replica().http, worker()
    accepted = [running_attack(api, SLOW), attack(api, wait=0).headers["Location"]]
    first.kill()
    gate.touch()
    worker()
    start = time.monotonic()
    assert [ended(api, location)["status"] for location in accepted] == ["done", "done"]
    assert time.monotonic() - start < 15


def test_a_job_that_kills_its_workers_fails_with_the_reason(replica, worker, gate):
    api = replica().http
    location = attack(api, faulty.KILLS, wait=0).headers["Location"]
    for _ in range(MAX_ATTEMPTS):
        process = worker()
        gate.touch()
        assert process.popen.wait(60) < 0
        gate.unlink()
    worker()
    job = ended(api, location)
    assert job["status"] == "failed" and "worker died" in job["error"]["detail"]
    finished(api, attack(api))


def test_a_worker_survives_running_out_of_memory_and_stops_even_when_stuck(replica, worker):
    api, process = replica().http, worker(drain_seconds=0.1)
    assert "out of memory" in problem(attack(api, faulty.EXHAUSTS_MEMORY, wait=10), 507)
    finished(api, attack(api))
    location = attack(api, faulty.STUCK, wait=0).headers["Location"]
    eventually(lambda: api.get(location).json()["status"] == "running")
    assert process.terminate() == 0


def test_a_killed_replicas_job_is_polled_through_another(replica, worker, gate):
    first, second = replica(), replica().http
    worker()
    location = running_attack(first.http, SLOW)
    first.kill()
    gate.touch()
    assert ended(second, location)["status"] == "done"
    assert attack(second, SLOW).headers["X-Cache"] == "hit"


def test_a_busy_worker_keeps_its_job_until_sigterm_hands_it_on(replica, worker, gate):
    api, first = replica().http, worker(drain_seconds=0.5)
    location = running_attack(api, SLOW)
    second = worker(drain_seconds=60)
    time.sleep(TAKEOVER_SECONDS)
    assert first.terminate() == 0 and '"handed_back"' in first.log

    eventually(lambda: api.get(location).json()["progress"] == 0.5)
    finished(api, scenario(api))
    assert eventually(lambda: metric(api, "eupas_jobs_total", kind="scenario")) == 1
    second.popen.terminate()
    time.sleep(1)
    gate.touch()
    assert second.popen.wait(60) == 0
    assert api.get(location).json()["status"] == "done"
    assert second.logged("kind").count("attack") == 1
