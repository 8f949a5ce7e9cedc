"""Jobs and results that API replicas and workers share. A damaged entry reads as a missing one."""

import hashlib
import math
import time
from collections.abc import Callable, Sequence
from typing import Any

from ..settings import ServiceSettings
from .backend import IDLE_SECONDS, Change
from .records import Job, Task, WorkerState
from .redis_connection import PREFIX, RedisConnection, seconds_to_send
from .redis_queue import BLOCK_MS, GROUP, QUEUE, RedisQueue

_RESULT, _JOB, _ENDED = PREFIX + "result:", PREFIX + "job:", PREFIX + "ended"
_RESULT_ORDER, _WRITTEN, _WORKERS = PREFIX + "results", PREFIX + "written", PREFIX + "workers"

# A job is stored after the id of its task's entry, which is in the stream while the job is active.
# A full Redis refuses a script only at its first write: a new job is refused, but any job can end.
_REPLACE_JOB = f"""
local job, queue, ended = unpack(KEYS)
local key, old, new, life, active, task = unpack(ARGV)
if (redis.call('MGET', job)[1] or '') ~= old then return 0 end
local entry = string.match(old, '^%d+%-%d+') or '0-0'
local added = task ~= '' and redis.call('XADD', queue, '*', 'task', task)
redis.call('DEL', job)
if new ~= '' then redis.call('SET', job, (added or entry) .. ' ' .. new, 'PX', life) end
if added or active == '0' then
    redis.call('XACK', queue, '{GROUP}', entry)
    redis.call('XDEL', queue, entry)
end
if active == '0' then redis.call('XADD', ended, 'MAXLEN', '~', 100, '*', 'key', key) end
if redis.call('PTTL', queue) < tonumber(life) then redis.call('PEXPIRE', queue, life) end
return 1"""

_HAS_LOST_ITS_TASK = """
return redis.call('MGET', KEYS[1])[1] == ARGV[1]
    and not redis.pcall('XRANGE', KEYS[2], ARGV[2], ARGV[2])[1]"""


class RedisBackend:
    name = "redis"

    def __init__(self, url: str, settings: ServiceSettings) -> None:
        self._redis = RedisConnection(url)
        self._queue = RedisQueue(self._redis)
        self._settings = settings
        self._expiry_ms = math.ceil(settings.expiry_seconds * 1_000)
        self._last_ended = b"0"

    def result(self, key: str) -> bytes | None:
        entry = self._get(_RESULT + key)
        result = entry.partition(b'"result":')[2][:-1]
        return result if entry == _with_checksum(key, result) else None

    def put_result(self, key: str, result: bytes) -> None:
        """Each entry is ranked by the bytes written before it, so the bound is a range of ranks."""
        name, entry = _RESULT + key, _with_checksum(key, result)

        def put(redis: Any) -> None:
            end = redis.hincrby(_WRITTEN, "bytes", len(entry))
            start = end - len(entry)
            last_dropped = min(end - self._settings.cache_bytes, start) - 1
            steps = redis.pipeline()
            steps.set(name, entry, px=self._expiry_ms)
            steps.zadd(_RESULT_ORDER, {name: start})
            steps.zrangebyscore(_RESULT_ORDER, "-inf", last_dropped)
            steps.zremrangebyscore(_RESULT_ORDER, "-inf", last_dropped)
            if dropped := steps.execute()[2]:
                redis.unlink(*dropped)

        self._redis.run(put, seconds_to_send(len(entry)))

    def job(self, key: str) -> Job | None:
        return self._read_job(key)[1]

    def change(self, key: str, change: Change, task: Task | None = None) -> Job | None:
        while True:
            stored, old = self._read_job(key)
            new = change(old)
            if new == old or not (job := new or old):
                return new
            active = bool(new and new.active)
            life = self._expiry_ms + active * max(round((job.deadline - time.time()) * 1_000), 0)
            new_text, task_text = (r.model_dump_json().encode() if r else b"" for r in (new, task))
            keys = [_JOB + key, QUEUE + job.queue, _ENDED]
            if self._eval(_REPLACE_JOB, keys, key, stored, new_text, life, int(active), task_text):
                return new

    def ended(self) -> list[str]:
        last, self._last_ended = self._last_ended, b"0"  # After a fault, the ids may start again.
        found = self._redis.run(lambda r: r.xread({_ENDED: last}, block=BLOCK_MS), IDLE_SECONDS)
        entries = found[0][1] if found else []
        self._last_ended = entries[-1][0] if entries else last
        return [fields[b"key"].decode() for _, fields in entries]

    def depth(self, queue: str) -> int:
        return int(self._redis.run(lambda redis: redis.xlen(QUEUE + queue)))

    def consume(self, queues: Sequence[str], handle: Callable[[Task], None]) -> None:
        self._queue.consume(queues, handle)

    def announce(self, worker: WorkerState) -> None:
        self._queue.renew_claims()
        self._redis.run(lambda redis: redis.hset(_WORKERS, worker.id, worker.model_dump_json()))

    def workers(self) -> list[WorkerState]:
        since = time.time() - self._settings.orphan_seconds
        texts = self._redis.run(lambda redis: redis.hgetall(_WORKERS))
        states = {name: WorkerState.parse(text) for name, text in texts.items()}
        live = {name: state for name, state in states.items() if state and state.seen > since}
        if gone := texts.keys() - live.keys():
            self._redis.run(lambda redis: redis.hdel(_WORKERS, *gone))
        return list(live.values())

    def _read_job(self, key: str) -> tuple[bytes, Job | None]:
        stored = self._get(_JOB + key)
        entry, _, text = stored.partition(b" ")
        job = Job.parse(text)
        keys = [_JOB + key, QUEUE + job.queue] if job and job.active else None
        return stored, None if keys and self._eval(_HAS_LOST_ITS_TASK, keys, stored, entry) else job

    def _get(self, name: str) -> bytes:
        # GET fails on a key of another type, where MGET finds nothing.
        return self._redis.run(lambda redis: redis.mget(name))[0] or b""

    def _eval(self, script: str, keys: list[str], *values: Any) -> Any:
        extra = seconds_to_send(len(values[-1]))
        return self._redis.run(lambda redis: redis.eval(script, len(keys), *keys, *values), extra)


def _with_checksum(key: str, result: bytes) -> bytes:
    checksum = hashlib.sha256(key.encode() + result).hexdigest()
    return b'{"sha256":"%b","result":%b}' % (checksum.encode(), result)
