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
from .execution import Execution
from .models import LoadedModels
from .records import KINDS, Ending, Task, WorkerState, queue_name
from .store import JobStore

log = logging.getLogger(__name__)

_HEARTBEAT_SECONDS = 1.0
_HAND_BACK_SECONDS = 3.0
_UNLOAD_SECONDS = 30.0
"""A replaced checkpoint stays this long, for API replicas that have yet to notice the new one."""


class Worker:
    def __init__(self, models: LoadedModels, catalog: Catalog, stores: Sequence[JobStore]) -> None:
        self._models, self._catalog, self._stores = models, catalog, stores
        self._id = f"{socket.gethostname()}:{os.getpid()}"
        self._draining, self._interrupted, self._stopped = Event(), Event(), Event()
        self._outcomes: dict[str, Counter[Ending]] = {kind: Counter() for kind in KINDS}
        self._busy_seconds = dict.fromkeys(KINDS, 0.0)
        self._replaced_at: dict[str, float] = {}
        self._consumers = [
            Thread(target=self._work, args=(store, kind), name=kind, daemon=True)
            for store in stores
            for kind in KINDS
        ]
        self._heartbeat = Thread(target=self._send_heartbeats, name="heartbeat", daemon=True)

    def start(self) -> None:
        self._announce()
        for thread in (*self._consumers, self._heartbeat):
            thread.start()

    def stop(self, grace: float) -> None:
        """Take no more tasks. Hand back those that do not finish within `grace` seconds."""
        for signal, seconds in ((self._draining, grace), (self._interrupted, _HAND_BACK_SECONDS)):
            signal.set()
            until = time.monotonic() + seconds
            for consumer in self._consumers:
                consumer.join(max(until - time.monotonic(), 0))
        self._stopped.set()
        self._heartbeat.join()

    def unload_replaced(self) -> None:
        """Free each replaced checkpoint once no job needs it."""
        now = time.monotonic()
        replaced = set(self._models.digests).difference(self._catalog.digests)
        self._replaced_at = {digest: self._replaced_at.get(digest, now) for digest in replaced}
        for digest, since in self._replaced_at.items():
            queues = [queue_name(digest, kind) for kind in KINDS]
            depths = (store.backend.depth(queue) for store in self._stores for queue in queues)
            with suppress(UnavailableError):
                if now > since + _UNLOAD_SECONDS and not any(depths):
                    self._models.unload(digest)

    def _work(self, store: JobStore, kind: str) -> None:
        while not self._draining.is_set():
            queues = [queue_name(digest, kind) for digest in self._models.digests]
            try:
                store.backend.consume(queues, partial(self._handle, store))
            except Exception as error:
                if not isinstance(error, UnavailableError):
                    log.exception("Could not take a task.")
                self._draining.wait(IDLE_SECONDS)

    def _handle(self, store: JobStore, task: Task) -> None:
        logs.request_id.set(task.request_id)
        if self._draining.is_set() or task.digest not in self._models.digests:
            raise HandBackError
        if not store.start(task):
            return
        start = time.monotonic()
        ending = Execution(store, task, self._interrupted).run(self._models)
        seconds = time.monotonic() - start
        self._outcomes[task.kind][ending] += 1
        self._busy_seconds[task.kind] += seconds
        self._announce()
        fields = {"job": task.key, "kind": task.kind, "outcome": ending}
        log.info("job", extra={"fields": {**fields, "ms": round(seconds * 1e3, 2)}})
        if ending == "handed_back":
            raise HandBackError

    def _send_heartbeats(self) -> None:
        while not self._stopped.wait(_HEARTBEAT_SECONDS):
            self._announce()

    def _announce(self) -> None:
        state = WorkerState(
            id=self._id,
            seen=time.time(),
            queues=[queue_name(digest, kind) for digest in self._models.digests for kind in KINDS],
            device=str(self._models.device),
            device_bytes=self._models.device_bytes,
            outcomes={kind: dict(counts) for kind, counts in self._outcomes.items()},
            busy_seconds=self._busy_seconds,
        )
        for store in self._stores:
            with suppress(UnavailableError):
                store.backend.announce(state)
