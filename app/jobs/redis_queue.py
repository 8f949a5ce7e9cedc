"""Each queue is a stream, and its consumer group gives a dead worker's tasks to another.

A claim lasts while it is renewed, whoever holds it. All workers therefore read as one consumer,
and a dead one leaves no name behind.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from redis import Redis, ResponseError

from .backend import IDLE_SECONDS, HandBackError
from .records import Task
from .redis_connection import PREFIX, RedisConnection

TAKEOVER_SECONDS = 5
"""A worker that is silent for this long loses its tasks."""

QUEUE, GROUP = PREFIX + "queue:", "workers"
BLOCK_MS = round(IDLE_SECONDS * 1_000)

# Redis may lose a stream at any time. One that no worker reads and no job needs expires.
_TAKE_OVER = f"""
for _, queue in ipairs(KEYS) do
    local left = redis.pcall('XPENDING', queue, '{GROUP}', 'IDLE', ARGV[1], '-', '+', 1)
    if left.err then redis.call('XGROUP', 'CREATE', queue, '{GROUP}', 0, 'MKSTREAM') end
    if redis.call('TTL', queue) < 30 then redis.call('EXPIRE', queue, 60) end
    if left[1] then
        local entry = redis.call('XCLAIM', queue, '{GROUP}', '{GROUP}', 0, left[1][1])[1]
        return {{{{queue, left[1][1], entry and entry[2][2] or '', left[1][4] + 1}}}}
    end
end"""


class RedisQueue:
    def __init__(self, connection: RedisConnection) -> None:
        self._redis = connection
        self._claims: set[tuple[bytes, bytes]] = set()

    def consume(self, queues: Sequence[str], handle: Callable[[Task], None]) -> None:
        streams = [QUEUE + queue for queue in queues]
        if not (taken := self._redis.run(lambda redis: _take(redis, streams), IDLE_SECONDS)):
            return
        # A read takes one from each stream. The rest are next in line, so no city starves another.
        (stream, entry, text, attempt), *others = taken
        for other in others:
            self._hand_back(other[0], other[1], attempts=0)
        self._claims.add((stream, entry))
        try:
            if task := Task.parse(text):
                handle(task.updated(attempt=attempt))
        except HandBackError:
            self._hand_back(stream, entry, attempt - 1)
        else:
            self._redis.run(lambda redis: redis.xack(stream, GROUP, entry))
            self._redis.run(lambda redis: redis.xdel(stream, entry))
        finally:
            self._claims.discard((stream, entry))

    def renew_claims(self) -> None:
        for claim in self._claims.copy():
            self._claim(*claim)

    def _hand_back(self, stream: bytes, entry: bytes, attempts: int) -> None:
        self._claims.discard((stream, entry))
        self._claim(stream, entry, idle=TAKEOVER_SECONDS * 1_000, retrycount=attempts)

    def _claim(self, stream: bytes, entry: bytes, **options: Any) -> None:
        def claim(redis: Redis) -> None:
            with suppress(ResponseError):  # The stream is gone, and the job with it.
                redis.xclaim(stream, GROUP, GROUP, 0, [entry], justid=True, **options)

        self._redis.run(claim)


def _take(redis: Any, streams: list[str]) -> Any:
    """Claim tasks, each as its stream, its entry's id, its text and the number of this attempt."""
    if left := redis.eval(_TAKE_OVER, len(streams), *streams, TAKEOVER_SECONDS * 1_000):
        return left
    new = redis.xreadgroup(GROUP, GROUP, dict.fromkeys(streams, ">"), count=1, block=BLOCK_MS)
    return [(s, entry, fields.get(b"task", b""), 1) for s, found in new for entry, fields in found]
