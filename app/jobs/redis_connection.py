"""A connection to Redis that fails fast, and recovers by itself."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

from dramatiq import BrokerConnectionError
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

from ..errors import UnavailableError
from .backend import IDLE_SECONDS

log = logging.getLogger(__name__)

_TIMEOUT_SECONDS = 0.5
_PAUSE_SECONDS = 1.0
"""After a fault, calls fail at once for this long, so that they do not pile up on the timeout."""
_DOWN = "Redis is not answering, so computations are paused. Reads still work. Try again shortly."


class RedisConnection:
    def __init__(self, url: str) -> None:
        self.client = _connect(url, _TIMEOUT_SECONDS)
        self.blocking_client = _connect(url, IDLE_SECONDS + _TIMEOUT_SECONDS)
        self._failed_at: float | None = None

    @contextmanager
    def use(self) -> Iterator[Redis]:
        """The client. Inside the block, any fault of Redis becomes UnavailableError."""
        failed_at = self._failed_at
        if failed_at and time.monotonic() < failed_at + _PAUSE_SECONDS:
            raise UnavailableError(_DOWN)
        try:
            yield self.client
        except (RedisError, BrokerConnectionError) as error:
            if not self._failed_at:
                # The message quotes the address, which a mistyped URL takes from its password.
                log.error("Redis is not answering: %s.", type(error).__name__)
            self._failed_at = time.monotonic()
            raise UnavailableError(_DOWN) from None
        if failed_at and self._failed_at == failed_at:
            self._failed_at = None
            log.warning("Redis is answering again.")


def _connect(url: str, timeout: float) -> Redis:
    return Redis.from_url(
        url,
        socket_timeout=timeout,
        socket_connect_timeout=_TIMEOUT_SECONDS,
        retry=Retry(NoBackoff(), 0),
    )
