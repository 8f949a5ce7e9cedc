import json
from contextlib import suppress

import pytest

from eupas.app.jobs.backend import HandBackError
from eupas.app.jobs.records import Task
from eupas.app.jobs.redis_backend import RedisBackend
from eupas.app.jobs.redis_connection import PREFIX
from eupas.app.jobs.redis_queue import GROUP, QUEUE
from eupas.app.jobs.store import JobStore
from eupas.app.settings import ServiceSettings
from eupas.model.questions.registry import LAND_USE
from eupas.model.schemas.land_use import LandUseRequest
from tests.app.calls import attack
from tests.app.forwarder import forwarder
from tests.servers import ended


class Died(Exception):
    """Leaves a task claimed, as a worker's death does."""


@pytest.fixture
def store(redis):
    return JobStore(backend_on(redis), ServiceSettings.load())


def backend_on(redis, **settings):
    return RedisBackend(redis.url, ServiceSettings.load(**settings))


def test_results_are_json_within_the_bound(redis):
    backend = backend_on(redis, cache_mb=0.01)
    for n in range(50):
        backend.put_result(str(n), json.dumps({"n": n, "padding": "x" * 1_000}).encode())
    names = redis.client.keys(f"{PREFIX}result:*")
    assert 9_000 < sum(map(redis.client.strlen, names)) <= 0.01 * 2**20
    assert all(redis.client.ttl(name) > 0 for name in names)
    assert json.loads(redis.client.get(f"{PREFIX}result:49"))["result"]["n"] == 49


def test_the_key_depends_on_checkpoint_code_and_request(monkeypatch):
    def key(digest="a", k=3):
        return Task.of(digest, LAND_USE, LandUseRequest(k=k)).key

    keys = {key(), key(), key(digest="b"), key(k=4)}
    monkeypatch.setattr("eupas.app.jobs.records.CODE_VERSION", "next")
    assert len(keys | {key()}) == 4


def submit(store, digest="a", k=3, **changes):
    task = Task.of(digest, LAND_USE, LandUseRequest(k=k)).updated(**changes)
    assert store.submit(task)
    return task


def take(store, *queues, then=None):
    taken = []

    def handle(task):
        taken.append(task)
        if then:
            raise then

    with suppress(Died):
        store.backend.consume(queues, handle)
    return taken[0] if taken else None


def test_only_a_death_counts_as_an_attempt(redis, store, monkeypatch):
    monkeypatch.setattr("eupas.app.jobs.redis_queue.TAKEOVER_SECONDS", 0)
    queue = submit(store).queue
    endings = [HandBackError, Died, HandBackError, Died, None]
    assert [take(store, queue, then=end).attempt for end in endings] == [1, 1, 2, 2, 3]
    assert store.backend.depth(queue) == redis.client.xpending(QUEUE + queue, GROUP)["pending"] == 0


def test_a_claim_lasts_while_it_is_renewed(redis, store):
    queue = submit(store).queue

    def handle(task):
        ((entry, _),) = redis.client.xrange(QUEUE + queue)
        redis.client.xclaim(QUEUE + queue, GROUP, GROUP, 0, [entry], idle=60_000, justid=True)
        store.backend._queue.renew_claims()
        stolen.append(take(store, queue))

    stolen = []
    store.backend.consume([queue], handle)
    assert stolen == [None]


def test_cities_take_turns_and_each_keeps_its_order(store):
    tasks = [submit(store, digest, k) for k in (2, 3, 4) for digest in "ab"]
    assert [take(store, tasks[0].queue, tasks[1].queue) for _ in tasks] == tasks


def test_a_lost_group_and_a_damaged_task_hold_up_nothing(redis, store):
    queue = submit(store).queue
    assert take(store, queue)
    redis.client.xgroup_destroy(QUEUE + queue, GROUP)
    redis.client.xadd(QUEUE + queue, {"task": b"\xff"})
    task = submit(store, k=4)
    assert [take(store, queue), take(store, queue)] == [None, task]
    assert store.backend.depth(queue) == 0


def test_queues_and_consumers_do_not_pile_up(redis, store):
    read, unread = submit(store, "a").queue, submit(store, "b").queue
    for k in (4, 5, 6):
        submit(store, "a", k)
        assert take(JobStore(backend_on(redis), ServiceSettings.load()), read, "idle", then=Died)
    assert len(redis.client.xinfo_consumers(QUEUE + read, GROUP)) == 1
    lives = [redis.client.ttl(QUEUE + queue) for queue in (read, unread, "idle")]
    assert min(lives[:2]) > 3_600 and 0 < lives[2] <= 60


def test_a_large_request_crosses_a_slow_link(redis):
    settings = ServiceSettings.load()
    with forwarder(redis, bits_per_second=20e6) as link:
        store = JobStore(RedisBackend(link.url, settings), settings)
        task = submit(store, request="x" * 2**21)
        assert take(store, task.queue) == task


def test_a_worker_never_answers_for_another_checkpoint(redis, open_api, retrained_dir):
    other = open_api(retrained_dir, redis_url=redis.url)
    api = open_api(redis_url=redis.url, worker=False, orphan_seconds=2)
    assert attack(other).status_code == 200
    job = ended(api, attack(api, wait=0).headers["Location"])
    assert job["status"] == "failed" and "No worker holds" in job["error"]["detail"]
    assert api.get("/readyz").json()["computes"] is False
    assert api.get("/readyz?strict=true").status_code == 503
