"""Jobs and results within one process."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Condition

from cachetools import TTLCache

from ..settings import ServiceSettings
from .backend import IDLE_SECONDS, Change, HandBackError
from .records import Job, Task, WorkerState

_MAX_ENDED_JOBS = 10_000


class MemoryBackend:
    name = "local"

    def __init__(self, settings: ServiceSettings) -> None:
        expiry, bound = settings.expiry_seconds, settings.cache_bytes
        self._lock = Condition()
        # A result above the bound displaces all others, so that its job can still be collected.
        self._results: TTLCache[str, bytes] = TTLCache(
            bound, expiry, getsizeof=lambda result: min(len(result), bound)
        )
        self._active: dict[str, Job] = {}
        self._ended: TTLCache[str, Job] = TTLCache(_MAX_ENDED_JOBS, expiry)
        self._tasks: dict[str, Task] = {}
        self._just_ended: SimpleQueue[str] = SimpleQueue()
        self._workers: list[WorkerState] = []

    def result(self, key: str) -> bytes | None:
        with self._lock:
            return self._results.get(key)

    def put_result(self, key: str, result: bytes) -> None:
        with self._lock:
            self._results[key] = result

    def job(self, key: str) -> Job | None:
        with self._lock:
            return self._active.get(key) or self._ended.get(key)

    def change(self, key: str, change: Change, task: Task | None = None) -> Job | None:
        with self._lock:
            old = self.job(key)
            if (job := change(old)) == old:
                return job
            self._active.pop(key, None)
            self._ended.pop(key, None)
            if job:
                (self._active if job.active else self._ended)[key] = job
            if task:
                self._tasks[key] = task
                self._lock.notify_all()
            elif not (job and job.active):
                self._tasks.pop(key, None)
                self._just_ended.put(key)
            return job

    def ended(self) -> list[str]:
        with suppress(Empty):
            return [self._just_ended.get(timeout=IDLE_SECONDS)]
        return []

    def depth(self, queue: str) -> int:
        now = time.time()
        with self._lock:
            return sum(job.queue == queue and job.deadline > now for job in self._active.values())

    def consume(self, queues: Sequence[str], handle: Callable[[Task], None]) -> None:
        with self._lock:
            task = self._lock.wait_for(
                lambda: next((t for t in self._tasks.values() if t.queue in queues), None),
                IDLE_SECONDS,
            )
            if not task:
                return
            del self._tasks[task.key]
        # The only worker hands a task back as its process ends, so nobody is left to take it.
        with suppress(HandBackError):
            handle(task)

    def announce(self, worker: WorkerState) -> None:
        self._workers = [worker]

    def workers(self) -> list[WorkerState]:
        return self._workers
