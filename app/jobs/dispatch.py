"""The API's side of jobs: find an answer in the cache, or have a worker compute it."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass

from eupas.model.errors import NotFoundError
from eupas.model.schemas.base import Request
from eupas.model.storage.checkpoint import Checkpoint

from ..errors import UnavailableError
from .records import Kind, Task
from .store import Board, Snapshot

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
    """Boards may block, so they are called in asyncio's threads, which no read depends on."""

    boards: Sequence[Board]
    """In order of preference: Redis if there is one, then the local worker's if there is one."""

    async def compute(
        self, checkpoint: Checkpoint, kind: Kind, request: Request, wait: float
    ) -> Outcome:
        request.check(checkpoint.city)
        task, until = Task.of(checkpoint.digest, kind, request), time.monotonic() + wait
        for board in self.boards[:-1]:
            try:
                return await _compute(board, task, until)
            except UnavailableError:
                continue
        return await _compute(self.boards[-1], task, until)

    async def follow(self, job_id: str, wait: float) -> Snapshot:
        board, key = self._find(job_id)
        if job := await _wait(board, key, time.monotonic() + wait):
            return job
        raise _unknown(job_id)

    async def cancel(self, job_id: str) -> Snapshot:
        board, key = self._find(job_id)
        await asyncio.to_thread(board.cancel, key)
        return await self.follow(job_id, wait=0)

    def _find(self, job_id: str) -> tuple[Board, str]:
        name, _, key = job_id.partition("-")
        for board in self.boards:
            if board.backend.name == name:
                return board, key
        raise _unknown(job_id)


async def _compute(board: Board, task: Task, until: float) -> Outcome:
    if cached := await asyncio.to_thread(board.cached, task.key):
        return Outcome(cached, hit=True)
    started = await asyncio.to_thread(board.submit, task)
    if job := await _wait(board, task.key, until):
        return Outcome(job, hit=not started and job.result is not None)
    raise UnavailableError(f"The job vanished. {_VANISHED}")


async def _wait(board: Board, key: str, until: float) -> Snapshot | None:
    start = time.monotonic()
    while True:
        job = await asyncio.to_thread(board.look, key)
        now = time.monotonic()
        if not (job and job.pending and now < until):
            return job
        # Looking adds about a tenth to the time that a job takes, however short it is.
        await asyncio.sleep(min(0.003 + (now - start) / 10, 0.1, until - now))


def _unknown(job_id: str) -> NotFoundError:
    return NotFoundError(f"Unknown job {job_id!r}. {_VANISHED}")
