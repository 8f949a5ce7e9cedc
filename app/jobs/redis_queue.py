"""Tasks on Dramatiq's Redis queues, which give a dead worker's tasks to another.

The threads take messages from the broker themselves. `dramatiq.Worker` would prefetch a task
that an idle worker could run, and would notice a new one only at its next poll.
"""

import random
from collections.abc import Callable, Sequence
from threading import get_ident

from dramatiq import Message
from dramatiq.brokers.redis import MAINTENANCE_SCALE, RedisBroker

from .backend import IDLE_SECONDS, HandBackError
from .records import Task
from .redis_connection import RedisConnection

TAKEOVER_SECONDS = 5
"""A worker that is silent for this long loses its tasks."""

_WAKE_UP = "eupas:wake_up:"


class RedisQueue:
    def __init__(self, connection: RedisConnection) -> None:
        self._redis = connection
        self._sender = self._broker(maintenance_chance=0)
        self._receivers: dict[int, RedisBroker] = {}

    def send(self, task: Task) -> None:
        message: Message[None] = Message(task.queue, "compute", (), task.model_dump(), {})
        with self._redis.use() as redis:
            self._sender.enqueue(message)
            # Idle workers block on this list. One that misses the signal finds the task by polling.
            wake_up, steps = _WAKE_UP + task.queue, redis.pipeline()
            steps.lpush(wake_up, 1)
            steps.ltrim(wake_up, 0, 15)
            steps.expire(wake_up, 60)
            steps.execute()

    def consume(self, queues: Sequence[str], handle: Callable[[Task], None]) -> None:
        thread = get_ident()
        if thread not in self._receivers:
            self._receivers[thread] = self._broker(maintenance_chance=MAINTENANCE_SCALE)
        try:
            self._consume(self._receivers[thread], queues, handle)
        except Exception:
            # A fetch that timed out may still have claimed a task. Once this broker's heartbeat
            # stops, whatever it claimed returns to its queue.
            del self._receivers[thread]
            raise

    def heartbeat(self) -> None:
        with self._redis.use():
            for broker in list(self._receivers.values()):
                # Dramatiq counts any call as a heartbeat. Nothing is ever sent to this queue.
                broker.join("heartbeat")

    def _consume(
        self, broker: RedisBroker, queues: Sequence[str], handle: Callable[[Task], None]
    ) -> None:
        for queue in random.sample(queues, len(queues)):  # No city may starve another.
            consumer = broker.consume(queue, prefetch=1, timeout=0)
            with self._redis.use():
                message = next(consumer)
            if message is None:
                continue
            try:
                handle(Task.model_validate(message.kwargs))
            except HandBackError:
                with self._redis.use():
                    consumer.requeue([message])
            else:
                with self._redis.use():
                    consumer.ack(message)
            return
        with self._redis.use():
            self._redis.blocking_client.blpop([_WAKE_UP + queue for queue in queues], IDLE_SECONDS)

    def _broker(self, maintenance_chance: int) -> RedisBroker:
        return RedisBroker(  # type: ignore[no-untyped-call]
            client=self._redis.client,
            namespace="eupas:queue",
            middleware=[],
            heartbeat_timeout=TAKEOVER_SECONDS * 1_000,
            maintenance_chance=maintenance_chance,
        )
