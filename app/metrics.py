"""Prometheus metrics. Workers have no port, so the API reports what they announce."""

from collections.abc import Iterator
from functools import cache

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from .service import Service
from .version import CODE_VERSION

_BUCKETS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10)


class Metrics(Collector):
    def __init__(self, service: Service) -> None:
        self._service = service
        self.registry = CollectorRegistry()
        self.registry.register(self)
        ProcessCollector(registry=self.registry)
        latency = Histogram(
            "eupas_request_duration_seconds",
            "Time to answer a request.",
            ["route", "status"],
            buckets=_BUCKETS,
            registry=self.registry,
        )
        lookups = Counter(
            "eupas_cache_requests",
            "Answers by their X-Cache header.",
            ["route", "result"],
            registry=self.registry,
        )
        # Finding a labelled series costs more than adding to it.
        self._latency, self._lookups = cache(latency.labels), cache(lookups.labels)

    def count_request(self, route: str, status: int, cached: bytes | None, seconds: float) -> None:
        self._latency(route, status).observe(seconds)
        if cached:
            self._lookups(route, cached.decode()).inc()

    def collect(self) -> Iterator[Metric]:
        stats, catalog = self._service.queue_stats(), self._service.catalog
        if stats.redis_up is not None:
            yield GaugeMetricFamily("eupas_redis_up", "Whether Redis answers.", stats.redis_up)
        yield GaugeMetricFamily("eupas_workers", "Live workers.", len(stats.workers))

        info = _gauge("checkpoint_info", "What is served.", "city", "checkpoint", "version")
        refused = _gauge("checkpoint_refused", "Whether the folder holds a bad one.", "city")
        for city, checkpoint in catalog.checkpoints.items():
            info.add_metric([city, checkpoint.digest, CODE_VERSION], 1)
            refused.add_metric([city], city in catalog.refused)

        depth = _gauge("queue_depth", "Jobs queued or running.", "city", "kind")
        for labels, count in stats.depths.items():
            depth.add_metric(labels, count)

        memory = _gauge("device_memory_bytes", "CUDA memory in use.", "worker", "device")
        jobs = _counter("jobs", "Jobs that a worker ran.", "worker", "kind", "outcome")
        busy = _counter("job_seconds", "Time that a worker spent on jobs.", "worker", "kind")
        for worker in stats.workers:
            memory.add_metric([worker.id, worker.device], worker.device_bytes)
            for kind, outcomes in worker.outcomes.items():
                busy.add_metric([worker.id, kind], worker.busy_seconds[kind])
                for outcome, count in outcomes.items():
                    jobs.add_metric([worker.id, kind, outcome], count)
        yield from (info, refused, depth, memory, jobs, busy)


def _gauge(name: str, description: str, *labels: str) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"eupas_{name}", description, labels=labels)


def _counter(name: str, description: str, *labels: str) -> CounterMetricFamily:
    return CounterMetricFamily(f"eupas_{name}", description, labels=labels)
