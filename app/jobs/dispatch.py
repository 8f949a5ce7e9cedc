"""The API's side of jobs: find an answer in the cache, or have a worker compute it."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from threading import Event

from eupas.model.errors import NotFoundError
from eupas.model.questions.question import A, Question, R
from eupas.model.storage.checkpoint import Checkpoint

from ..errors import UnavailableError
from .backend import IDLE_SECONDS
from .records import Task
from .store import JobStore, Snapshot

_VANISHED = (
    "It has expired, or was lost in a restart or when Redis ran out of memory. "
    "Send the request again."
)
_LOOK_SECONDS = 0.25
"""No message announces a deadline or a lost job, so a waiting request also looks for itself."""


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
    _waiting: dict[Callable[[], object], str] = field(default_factory=dict)
    """What wakes each waiting request, and the key of its job."""

    async def compute(
        self, checkpoint: Checkpoint, question: Question[R, A], request: R, wait: float
    ) -> Outcome:
        request.check(checkpoint.city)
        task, until = Task.of(checkpoint.digest, question, request), time.monotonic() + wait
        for store in self.stores[:-1]:
            try:
                return await self._compute(store, task, until)
            except UnavailableError:
                continue
        return await self._compute(self.stores[-1], task, until)

    async def follow(self, job_id: str, wait: float) -> Snapshot:
        store, key = self._find(job_id)
        if job := await self._wait(store, key, time.monotonic() + wait):
            return job
        raise _unknown(job_id)

    async def cancel(self, job_id: str) -> Snapshot:
        store, key = self._find(job_id)
        await asyncio.to_thread(store.cancel, key)
        return await self.follow(job_id, wait=0)

    def relay_endings(self, store: JobStore, closed: Event) -> None:
        """Wake each waiting request as its job ends. It needs a thread for each store."""
        while not closed.is_set():
            try:
                ended = store.backend.ended()
            except UnavailableError:
                closed.wait(IDLE_SECONDS)
                continue
            for wake, key in self._waiting.copy().items():
                if key in ended:
                    with suppress(RuntimeError):  # Its event loop has just closed.
                        wake()

    def _find(self, job_id: str) -> tuple[JobStore, str]:
        name, _, key = job_id.partition("-")
        for store in self.stores:
            if store.backend.name == name:
                return store, key
        raise _unknown(job_id)

    async def _compute(self, store: JobStore, task: Task, until: float) -> Outcome:
        if cached := await asyncio.to_thread(store.cached, task.key):
            return Outcome(cached, hit=True)
        started = await asyncio.to_thread(store.submit, task)
        if job := await self._wait(store, task.key, until):
            return Outcome(job, hit=not started and job.result is not None)
        raise UnavailableError(f"The job vanished. {_VANISHED}")

    async def _wait(self, store: JobStore, key: str, until: float) -> Snapshot | None:
        ended = asyncio.Event()
        wake = partial(asyncio.get_running_loop().call_soon_threadsafe, ended.set)
        self._waiting[wake] = key
        try:
            while True:
                job = await asyncio.to_thread(store.get, key)
                if not (job and job.pending and (left := until - time.monotonic()) > 0):
                    return job
                with suppress(TimeoutError):
                    await asyncio.wait_for(ended.wait(), min(left, _LOOK_SECONDS))
                ended.clear()
        finally:
            del self._waiting[wake]


def _unknown(job_id: str) -> NotFoundError:
    return NotFoundError(f"Unknown job {job_id!r}. {_VANISHED}")
