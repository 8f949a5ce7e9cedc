"""The little that jobs need from a store. The rules of their life cycle are in store.py."""

from collections.abc import Callable, Sequence
from typing import Protocol

from ..errors import UnavailableError
from .records import Job, Task, WorkerState

IDLE_SECONDS = 0.5

Change = Callable[[Job | None], Job | None]


class HandBackError(Exception):
    """Raised by a task's handler to put the task back on its queue."""


class FullError(UnavailableError):
    """The store has no room for a new job or result."""


class Backend(Protocol):
    """Every method is thread-safe, and may raise UnavailableError."""

    name: str

    def result(self, key: str) -> bytes | None: ...

    def put_result(self, key: str, result: bytes) -> None:
        """Cache a result, dropping older ones to stay within the size bound."""

    def job(self, key: str) -> Job | None: ...

    def change(self, key: str, change: Change, task: Task | None = None) -> Job | None:
        """Replace a job atomically and return its new state. `change` may be called again.

        `task` joins its queue if the job changes, and leaves it when the job ends.
        """

    def ended(self) -> list[str]:
        """The keys of jobs that have just ended, or none after about IDLE_SECONDS."""

    def depth(self, queue: str) -> int:
        """The number of jobs that are queued or running."""

    def consume(self, queues: Sequence[str], handle: Callable[[Task], None]) -> None:
        """Handle one task, or return within about IDLE_SECONDS if there is none."""

    def announce(self, worker: WorkerState) -> None:
        """Say that this process is alive. Unless it does so each second, it loses its tasks."""

    def workers(self) -> list[WorkerState]:
        """The workers heard from within `orphan_seconds`."""
