"""A connection to Redis that fails fast, finds the primary, and recovers by itself."""

import logging
import time
from collections.abc import Callable
from typing import Any

from redis import ConnectionPool, Redis, RedisError, exceptions
from redis.connection import parse_url

from ..errors import UnavailableError
from .backend import FullError

log = logging.getLogger(__name__)

PREFIX = "eupas:{jobs}:"
"""The braces put every key in one slot of a Cluster, and so on one node."""

_TIMEOUTS = {"socket_timeout": 0.5, "socket_connect_timeout": 0.5}
_PAUSE_SECONDS = 1.0
"""After a fault, calls fail at once for this long, so that they do not pile up on the timeout."""
_DOWN = "Redis is not answering, so computations are paused. Reads still work. Try again shortly."
_FULL = "Redis is out of memory. Raise its maxmemory, or lower EUPAS_CACHE_MB."


class RedisConnection:
    def __init__(self, url: str) -> None:
        options = parse_url(url)  # type: ignore[no-untyped-call]
        # The shape of a reply depends on the protocol, and naming the client needs another right.
        self._options = _TIMEOUTS | options | {"protocol": 2, "driver_info": None}
        self._node: dict[str, Any] = {}
        self._clients: dict[float, Redis] = {}
        self._failed_at: float | None = None

    def run(self, steps: Callable[[Redis], Any], extra_seconds: float = 0) -> Any:
        """Call `steps`, which must be safe to repeat. Any fault becomes UnavailableError."""
        failed_at = self._failed_at
        if failed_at and time.monotonic() < failed_at + _PAUSE_SECONDS:
            raise UnavailableError(_DOWN)
        for _ in range(3):
            try:
                found = steps(self._client(extra_seconds))
            except RedisError as error:
                if "'maxmemory'" in str(error):  # Inside a script, it has no class of its own.
                    raise FullError(_FULL) from None
                # The message quotes the address, which a mistyped URL takes from its password.
                cause = type(error.__context__ if isinstance(error.__context__, OSError) else error)
                self._reconnect(error)
                if isinstance(error, exceptions.TimeoutError):
                    break
            else:
                if failed_at and self._failed_at == failed_at:
                    self._failed_at = None
                    log.warning("Redis is answering again.")
                return found
        if not self._failed_at:
            log.error("Redis is not answering: %s.", cause.__name__)
        self._failed_at = time.monotonic()
        raise UnavailableError(_DOWN)

    def _client(self, extra_seconds: float) -> Redis:
        if not (client := self._clients.get(extra_seconds)):
            options = self._options | self._node
            options["socket_timeout"] += extra_seconds
            client = self._clients[extra_seconds] = Redis.from_pool(ConnectionPool(**options))
        return client

    def _reconnect(self, error: RedisError) -> None:
        """Go where a Cluster points, or back to the URL, whose name follows a failover."""
        self._node, self._clients = {}, {}
        if isinstance(error, exceptions.MovedError):
            self._node = {"host": error.host or self._options["host"], "port": error.port}


def seconds_to_send(size: int) -> int:
    """Enough for 2 Mbit/s. A timeout covers a whole send, but only a silence in a reply."""
    return int(2 ** (size // 2**17).bit_length()) // 2
