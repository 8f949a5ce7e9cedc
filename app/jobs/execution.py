"""One run of one task on a worker."""

import logging
import time
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from threading import Event

from eupas.model.errors import EupasError

from ..errors import UnavailableError
from ..schemas import Problem
from .backend import IDLE_SECONDS, FullError, HandBackError
from .models import LoadedModels
from .records import Ending, Task
from .store import JobStore

log = logging.getLogger(__name__)

_REPORT_SECONDS = 0.1
_MAX_SENDS = 3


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
            return self._deliver(self.store.backend.result(self.task.key) or self._compute(models))
        except _JobStoppedError:
            return "stopped"
        except HandBackError:
            self.store.hand_back(self.task)
            return "handed_back"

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

    def _deliver(self, outcome: bytes | Problem) -> Ending:
        """Wait out a fault of Redis, but give up a result that a working Redis does not take."""
        for sends in count(1):
            try:
                self.store.finish(self.task, outcome)
                break
            except UnavailableError as error:
                full = isinstance(error, FullError)
                if isinstance(outcome, bytes) and (full or sends == _MAX_SENDS):
                    cause = error if full else "Check its limit on a value, and the link to it."
                    detail = f"Redis did not take the result, of {len(outcome):,} bytes. {cause}"
                    log.error(detail)
                    outcome = Problem.of(507, detail)
            self._await_store()
        return "done" if isinstance(outcome, bytes) else "failed"

    def _await_store(self) -> None:
        while not self.interrupted.wait(IDLE_SECONDS):
            with suppress(UnavailableError):
                self.store.report(self.task, 1)
                return
        raise HandBackError
