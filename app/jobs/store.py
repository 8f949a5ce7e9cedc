"""The life cycle of a job, over either back end."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from threading import Lock

from ..errors import ServiceError
from ..schemas import JobStatus, Problem
from ..settings import ServiceSettings
from .backend import Backend
from .records import Job, Task

MAX_ATTEMPTS = 3


@dataclass(frozen=True)
class Snapshot:
    status: JobStatus
    result: bytes | None = None

    @property
    def pending(self) -> bool:
        return self.status.status in ("queued", "running")


class JobStore:
    def __init__(self, backend: Backend, settings: ServiceSettings) -> None:
        self.backend = backend
        self._settings = settings
        self._admission = Lock()

    def submit(self, task: Task) -> bool:
        """Queue the task, unless the same one is under way. True if this call started it."""
        now = time.time()
        waits = now + self._settings.expiry_seconds
        new = Job(run=task.run, queue=task.queue, submitted=now, deadline=waits)

        def admit(job: Job | None) -> Job | None:
            if self._is_live(job):
                return job
            if (depth := self.backend.depth(task.queue)) >= self._settings.queue_limit:
                raise ServiceError(
                    429, f"The {task.kind} queue is full, with {depth} jobs. Try again shortly."
                )
            return new

        with self._admission:
            return self.backend.change(task.key, admit, task) == new

    def get(self, key: str) -> Snapshot | None:
        # A worker stores the result and then removes the job, so this order finds one of them.
        job = self.backend.job(key)
        if job and self._is_orphan(job):
            job = self._end(key, self._orphaned)
        job = job and self._with_deadline(job)
        if job:
            return Snapshot(self._status(key, job))
        return self.cached(key)

    def cached(self, key: str) -> Snapshot | None:
        result = self.backend.result(key)
        return Snapshot(self._status(key, None), result) if result else None

    def cancel(self, key: str) -> None:
        error = Problem.of(409, "The job was cancelled.")
        self._end(key, lambda job: job.updated(status="cancelled", error=error))

    def start(self, task: Task) -> bool:
        """Claim a task for a worker. False if it is no longer wanted."""

        def begin(job: Job) -> Job:
            if task.attempt > MAX_ATTEMPTS:
                return job.failed(
                    500,
                    f"The worker died while running this job, {MAX_ATTEMPTS} times. It may need "
                    "more memory than a worker has. Ask for less, or see the workers' logs.",
                )
            deadline = time.time() + self._settings.job_seconds
            return job.updated(status="running", progress=0.0, deadline=deadline)

        return self._advance(task, begin)

    def report(self, task: Task, progress: float) -> bool:
        """False if the job was cancelled, ran out of time or vanished."""
        return self._advance(task, lambda job: job.updated(progress=min(max(progress, 0.0), 1.0)))

    def finish(self, task: Task, outcome: bytes | Problem) -> None:
        if isinstance(outcome, Problem):
            self._advance(task, lambda job: job.updated(status="failed", error=outcome))
        else:
            self.backend.put_result(task.key, outcome)
            self._advance(task, lambda job: None)

    def hand_back(self, task: Task) -> None:
        waits = time.time() + self._settings.expiry_seconds
        self._advance(task, lambda job: job.updated(status="queued", progress=0.0, deadline=waits))

    def _advance(self, task: Task, step: Callable[[Job], Job | None]) -> bool:
        """Apply `step` if the task's own run is active, and say whether it still is."""

        def change(job: Job | None) -> Job | None:
            job = job and self._with_deadline(job)
            return step(job) if job and job.active and job.run == task.run else job

        job = self.backend.change(task.key, change)
        return bool(job and job.active and job.run == task.run)

    def _end(self, key: str, end: Callable[[Job], Job]) -> Job | None:
        return self.backend.change(key, lambda job: end(job) if job and self._is_live(job) else job)

    def _is_live(self, job: Job | None) -> bool:
        return job is not None and self._with_deadline(job).active

    def _with_deadline(self, job: Job) -> Job:
        if not job.active or time.time() < job.deadline:
            return job
        if job.status == "queued":
            return job.failed(503, "No worker took this job in time. Send the request again.")
        return job.failed(
            504, "The job ran past its time limit. Ask for less, or raise EUPAS_JOB_SECONDS."
        )

    def _is_orphan(self, job: Job) -> bool:
        return (
            job.active
            and time.time() > job.submitted + self._settings.orphan_seconds
            and not any(job.queue in worker.queues for worker in self.backend.workers())
        )

    def _orphaned(self, job: Job) -> Job:
        died = " One died running it." if job.status == "running" else ""
        return job.failed(
            503,
            f"No worker holds this checkpoint.{died} Start `eupas worker` with the same "
            "checkpoint and release, and send the request again.",
        )

    def _status(self, key: str, job: Job | None) -> JobStatus:
        return JobStatus(
            id=f"{self.backend.name}-{key}",
            checkpoint=key.partition("-")[0],
            status=job.status if job else "done",
            progress=job.progress if job else 1,
            error=job.error if job else None,
        )
