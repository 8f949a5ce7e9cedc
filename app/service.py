"""The parts that stand behind the routes, and their state."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event, Thread

from .catalog import Catalog
from .errors import UnavailableError
from .jobs.dispatch import Dispatcher
from .jobs.memory import MemoryBackend
from .jobs.records import KINDS, WorkerState, queue_name
from .jobs.store import JobStore
from .schemas import Readiness
from .settings import ServiceSettings

_ALIVE_SECONDS = 5


@dataclass(frozen=True)
class QueueStats:
    """The workers and queues, as far as this process can see them."""

    redis_up: bool | None
    workers: list[WorkerState]
    depths: dict[tuple[str, str], int]
    """Queued and running jobs, by city and kind."""


@dataclass(frozen=True)
class Service:
    settings: ServiceSettings
    catalog: Catalog
    jobs: Dispatcher

    def queue_stats(self) -> QueueStats:
        workers: dict[str, WorkerState] = {}
        queues = {
            (city, kind): queue_name(checkpoint.digest, kind)
            for city, checkpoint in self.catalog.checkpoints.items()
            for kind in KINDS
        }
        depths, reached = dict.fromkeys(queues, 0), 0
        for store in self.jobs.stores:
            with suppress(UnavailableError):
                workers |= {worker.id: worker for worker in store.backend.workers()}
                for label, queue in queues.items():
                    depths[label] += store.backend.depth(queue)
                reached += 1
        return QueueStats(
            redis_up=reached == len(self.jobs.stores) if self.settings.redis_url else None,
            workers=[w for w in workers.values() if w.seen > time.time() - _ALIVE_SECONDS],
            depths=depths,
        )

    def readiness(self) -> Readiness:
        """It needs no API key, so it names no city or host."""
        stats = self.queue_stats()
        held = {queue for worker in stats.workers for queue in worker.queues}
        computes = self.settings.worker or all(
            queue_name(digest, "scenario") in held for digest in self.catalog.digests
        )
        checks = {
            "Redis is not answering.": stats.redis_up is False,
            "No worker that this process can reach holds every checkpoint.": not computes,
            "A changed checkpoint was refused, and the previous one serves.": self.catalog.refused,
        }
        faults = [fault for fault, found in checks.items() if found]
        return Readiness(status="degraded" if faults else "ready", computes=computes, faults=faults)


@contextmanager
def open_service(folders: Sequence[Path], settings: ServiceSettings) -> Iterator[Service]:
    """Load the checkpoints, watch their folders, and run a worker if the settings ask for one."""
    stores, worker, closed = [], None, Event()
    # Torch and the Redis client are slow to import, so each loads only where it is used.
    if settings.redis_url:
        from .jobs.redis_backend import RedisBackend

        stores.append(
            JobStore(RedisBackend(settings.redis_url.get_secret_value(), settings), settings)
        )
    if settings.worker:
        from .jobs.models import LoadedModels
        from .jobs.worker import Worker

        stores.append(JobStore(MemoryBackend(settings), settings))
        models = LoadedModels(settings.device)
        catalog = Catalog(folders, prepare=models.load)
        worker = Worker(models, catalog, stores)
        worker.start()
    else:
        catalog = Catalog(folders, prepare=lambda checkpoint: None)

    def watch() -> None:
        # One thread does both, so that a checkpoint is never freed as it is being restored.
        while not closed.wait(settings.reload_seconds):
            catalog.refresh()
            if worker:
                worker.unload_replaced()

    watcher = Thread(target=watch, daemon=True)
    watcher.start()
    jobs = Dispatcher(stores)
    for store in stores:
        Thread(target=jobs.relay_endings, args=(store, closed), daemon=True).start()
    try:
        yield Service(settings, catalog, jobs)
    finally:
        closed.set()
        if worker:
            # Without Redis, nobody could collect a result after this process ends.
            worker.stop(settings.drain_seconds if settings.redis_url else 0)
        watcher.join()
