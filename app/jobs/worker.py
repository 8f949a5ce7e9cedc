"""The threads that take tasks from the queues and compute them."""

import logging
import os
import socket
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from threading import Event, Thread

from .. import logs
from ..catalog import Catalog
from ..errors import UnavailableError
from .backend import IDLE_SECONDS, HandBackError
from .execution import Attempt
from .models import Engine
from .records import KINDS, Ending, Kind, Task, WorkerState, queue_name
from .store import Board

log = logging.getLogger(__name__)

_BEAT_SECONDS = 1.0
_HAND_BACK_SECONDS = 3.0
_RETIRE_SECONDS = 30.0
"""A replaced checkpoint stays this long, for API replicas that have yet to notice the new one."""


class Worker:
    def __init__(self, engine: Engine, catalog: Catalog, boards: Sequence[Board]) -> None:
        self._engine, self._catalog, self._boards = engine, catalog, boards
        self._id = f"{socket.gethostname()}:{os.getpid()}"
        self._draining, self._interrupted, self._stopped = Event(), Event(), Event()
        self._outcomes: dict[Kind, Counter[Ending]] = {kind: Counter() for kind in KINDS}
        self._busy_seconds = dict.fromkeys(KINDS, 0.0)
        self._replaced_at: dict[str, float] = {}
        self._lanes = [
            Thread(target=self._work, args=(board, kind), name=kind, daemon=True)
            for board in boards
            for kind in KINDS
        ]
        self._heart = Thread(target=self._beat, name="heartbeat", daemon=True)

    def start(self) -> None:
        self._announce()
        for thread in (*self._lanes, self._heart):
            thread.start()

    def stop(self, grace: float) -> None:
        """Take no more tasks. Hand back those that do not finish within `grace` seconds."""
        for signal, seconds in ((self._draining, grace), (self._interrupted, _HAND_BACK_SECONDS)):
            signal.set()
            until = time.monotonic() + seconds
            for lane in self._lanes:
                lane.join(max(until - time.monotonic(), 0))
        self._stopped.set()
        self._heart.join()

    def retire(self) -> None:
        """Free each replaced checkpoint once no job needs it."""
        now = time.monotonic()
        replaced = set(self._engine.digests).difference(self._catalog.digests)
        self._replaced_at = {digest: self._replaced_at.get(digest, now) for digest in replaced}
        for digest, since in self._replaced_at.items():
            queues = [queue_name(digest, kind) for kind in KINDS]
            depths = (board.backend.depth(queue) for board in self._boards for queue in queues)
            with suppress(UnavailableError):
                if now > since + _RETIRE_SECONDS and not any(depths):
                    self._engine.release(digest)

    def _work(self, board: Board, kind: Kind) -> None:
        while not self._draining.is_set():
            queues = [queue_name(digest, kind) for digest in self._engine.digests]
            try:
                board.backend.consume(queues, partial(self._handle, board))
            except Exception as error:
                if not isinstance(error, UnavailableError):
                    log.exception("Could not take a task.")
                self._draining.wait(IDLE_SECONDS)

    def _handle(self, board: Board, task: Task) -> None:
        logs.request_id.set(task.request_id)
        if self._draining.is_set():
            raise HandBackError
        if not board.start(task):
            return
        start = time.monotonic()
        ending = Attempt(board, task, self._interrupted).run(self._engine)
        seconds = time.monotonic() - start
        self._outcomes[task.kind][ending] += 1
        self._busy_seconds[task.kind] += seconds
        self._announce()
        fields = {"job": task.key, "kind": task.kind, "outcome": ending}
        log.info("job", extra={"fields": {**fields, "ms": round(seconds * 1e3, 2)}})
        if ending == "handed_back":
            raise HandBackError

    def _beat(self) -> None:
        while not self._stopped.wait(_BEAT_SECONDS):
            self._announce()

    def _announce(self) -> None:
        state = WorkerState(
            id=self._id,
            seen=time.time(),
            queues=[queue_name(digest, kind) for digest in self._engine.digests for kind in KINDS],
            device=str(self._engine.device),
            device_bytes=self._engine.device_bytes,
            outcomes={kind: dict(counts) for kind, counts in self._outcomes.items()},
            busy_seconds=self._busy_seconds,
        )
        for board in self._boards:
            with suppress(UnavailableError):
                board.backend.announce(state)
