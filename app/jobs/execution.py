"""One run of one task on a worker."""

import logging
import time
from contextlib import suppress
from dataclasses import dataclass, field
from threading import Event

from eupas.model.errors import EupasError

from ..errors import UnavailableError
from ..schemas import Problem
from .backend import IDLE_SECONDS, HandBackError
from .models import LoadedModels
from .records import Ending, Task
from .store import JobStore

log = logging.getLogger(__name__)

_REPORT_SECONDS = 0.1


class _JobStoppedError(Exception):
    """The job was cancelled, ran out of time or vanished."""


@dataclass
class Execution:
    store: JobStore
    task: Task
    interrupted: Event
    """Set when the process is about to end."""
    _reported: float = field(default_factory=time.monotonic)

    def run(self, models: LoadedModels) -> Ending:
        try:
            # An identical job may have finished between this one's cache miss and its submission.
            outcome = self.store.backend.result(self.task.key) or self._compute(models)
            self._deliver(outcome)
        except _JobStoppedError:
            return "stopped"
        except HandBackError:
            self.store.hand_back(self.task)
            return "handed_back"
        return "done" if isinstance(outcome, bytes) else "failed"

    def _compute(self, models: LoadedModels) -> bytes | Problem:
        try:
            return models.compute(self.task, self._progress)
        except (HandBackError, _JobStoppedError):
            raise
        except EupasError as error:
            return Problem.from_error(error)
        except Exception:
            log.exception("The job met a bug.")
            cause = f"The worker's log has the cause, under request {self.task.request_id}."
            return Problem.of(500, f"The job met a bug. {cause}")

    def _progress(self, fraction: float) -> None:
        if self.interrupted.is_set():
            raise HandBackError
        if time.monotonic() > self._reported + _REPORT_SECONDS:
            with suppress(UnavailableError):
                if not self.store.report(self.task, fraction):
                    raise _JobStoppedError
            self._reported = time.monotonic()

    def _deliver(self, outcome: bytes | Problem) -> None:
        """Wait out a fault of Redis, rather than throw the work away."""
        while True:
            with suppress(UnavailableError):
                return self.store.finish(self.task, outcome)
            if self.interrupted.wait(IDLE_SECONDS):
                raise HandBackError
