"""The API's side of jobs: find an answer in the cache, or have a worker compute it."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass

from eupas.model.errors import NotFoundError
from eupas.model.questions.question import A, Question, R
from eupas.model.storage.checkpoint import Checkpoint

from ..errors import UnavailableError
from .records import Task
from .store import JobStore, Snapshot

_VANISHED = (
    "It has expired, or was lost when Redis or the service restarted. Send the request again."
)


@dataclass(frozen=True)
class Outcome:
    job: Snapshot
    hit: bool
    """The result is here, and this request started no computation."""


@dataclass(frozen=True)
class Dispatcher:
    """Job stores may block, so they are called in asyncio's threads, which no read depends on."""

    stores: Sequence[JobStore]
    """In order of preference: Redis if there is one, then the local worker's if there is one."""

    async def compute(
        self, checkpoint: Checkpoint, question: Question[R, A], request: R, wait: float
    ) -> Outcome:
        request.check(checkpoint.city)
        task, until = Task.of(checkpoint.digest, question, request), time.monotonic() + wait
        for store in self.stores[:-1]:
            try:
                return await _compute(store, task, until)
            except UnavailableError:
                continue
        return await _compute(self.stores[-1], task, until)

    async def follow(self, job_id: str, wait: float) -> Snapshot:
        store, key = self._find(job_id)
        if job := await _wait(store, key, time.monotonic() + wait):
            return job
        raise _unknown(job_id)

    async def cancel(self, job_id: str) -> Snapshot:
        store, key = self._find(job_id)
        await asyncio.to_thread(store.cancel, key)
        return await self.follow(job_id, wait=0)

    def _find(self, job_id: str) -> tuple[JobStore, str]:
        name, _, key = job_id.partition("-")
        for store in self.stores:
            if store.backend.name == name:
                return store, key
        raise _unknown(job_id)


async def _compute(store: JobStore, task: Task, until: float) -> Outcome:
    if cached := await asyncio.to_thread(store.cached, task.key):
        return Outcome(cached, hit=True)
    started = await asyncio.to_thread(store.submit, task)
    if job := await _wait(store, task.key, until):
        return Outcome(job, hit=not started and job.result is not None)
    raise UnavailableError(f"The job vanished. {_VANISHED}")


async def _wait(store: JobStore, key: str, until: float) -> Snapshot | None:
    start = time.monotonic()
    while True:
        job = await asyncio.to_thread(store.get, key)
        now = time.monotonic()
        if not (job and job.pending and now < until):
            return job
        # Looking adds about a tenth to the time that a job takes, however short it is.
        await asyncio.sleep(min(0.003 + (now - start) / 10, 0.1, until - now))


def _unknown(job_id: str) -> NotFoundError:
    return NotFoundError(f"Unknown job {job_id!r}. {_VANISHED}")
