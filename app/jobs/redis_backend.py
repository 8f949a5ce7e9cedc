"""Jobs and results that API replicas and workers share. A damaged entry reads as a missing one."""

import hashlib
import time
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from ..settings import ServiceSettings
from .backend import Change
from .records import Job, Task, WorkerState
from .redis_connection import RedisConnection
from .redis_queue import RedisQueue

_RESULT, _JOB, _ACTIVE = "eupas:result:", "eupas:job:", "eupas:active:"
_RESULT_ORDER, _WRITTEN, _WORKERS = "eupas:results", "eupas:written", "eupas:workers"

Record = TypeVar("Record", bound=BaseModel)


class RedisBackend:
    name = "redis"

    def __init__(self, url: str, settings: ServiceSettings) -> None:
        self._redis = RedisConnection(url)
        self._queue = RedisQueue(self._redis)
        self._settings = settings
        self._expiry_ms = round(settings.expiry_seconds * 1_000)

    def result(self, key: str) -> bytes | None:
        with self._redis.use() as redis:
            entry = _get(redis, _RESULT + key)
        result = entry.partition(b'"result":')[2][:-1]
        return result if entry == _with_checksum(key, result) else None

    def put_result(self, key: str, result: bytes) -> None:
        """Each entry is ranked by the bytes written before it, so the bound is a range of ranks."""
        name, entry = _RESULT + key, _with_checksum(key, result)
        with self._redis.use() as redis:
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

    def job(self, key: str) -> Job | None:
        with self._redis.use() as redis:
            return _parse(Job, _get(redis, _JOB + key))

    def change(self, key: str, change: Change) -> Job | None:
        def attempt(steps: Any) -> Any:
            old = _parse(Job, _get(steps, _JOB + key))
            new = change(old)
            steps.multi()
            if new == old:
                return new
            if old:
                steps.delete(_JOB + key).zrem(_ACTIVE + old.queue, key)
            if new:
                life_ms = round(max(new.deadline - time.time(), 0) * 1_000) if new.active else 0
                steps.set(_JOB + key, new.model_dump_json(), px=life_ms + self._expiry_ms)
            if new and new.active:
                steps.zadd(_ACTIVE + new.queue, {key: new.deadline})
                steps.zremrangebyscore(_ACTIVE + new.queue, "-inf", time.time())
            return new

        with self._redis.use() as redis:
            job: Any = redis.transaction(attempt, _JOB + key, value_from_callable=True)
        return job  # type: ignore[no-any-return]

    def depth(self, queue: str) -> int:
        with self._redis.use() as redis:
            return redis.zcount(_ACTIVE + queue, time.time(), "+inf")

    def send(self, task: Task) -> None:
        self._queue.send(task)

    def consume(self, queues: Sequence[str], handle: Callable[[Task], None]) -> None:
        self._queue.consume(queues, handle)

    def announce(self, worker: WorkerState) -> None:
        self._queue.heartbeat()
        with self._redis.use() as redis:
            redis.hset(_WORKERS, worker.id, worker.model_dump_json())

    def workers(self) -> list[WorkerState]:
        since = time.time() - self._settings.orphan_seconds
        workers = []
        with self._redis.use() as redis:
            for name, text in redis.hgetall(_WORKERS).items():
                worker = _parse(WorkerState, text)
                if worker and worker.seen > since:
                    workers.append(worker)
                else:
                    redis.hdel(_WORKERS, name)
        return workers


def _get(redis: Any, name: str) -> bytes:
    # GET fails on a key of another type, where MGET finds nothing.
    return redis.mget(name)[0] or b""


def _with_checksum(key: str, result: bytes) -> bytes:
    checksum = hashlib.sha256(key.encode() + result).hexdigest()
    return b'{"sha256":"%b","result":%b}' % (checksum.encode(), result)


def _parse(record: type[Record], text: bytes | str) -> Record | None:
    try:
        return record.model_validate_json(text)
    except ValidationError:
        return None
