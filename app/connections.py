"""Closes connections that say nothing, or that send a request too slowly."""

import asyncio
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

PATIENCE_SECONDS = 20.0
"""From a connection's opening, or the first byte of a later request, to that request's end."""
_BYTES_A_SECOND = 16_384
"""A body earns more time at this rate, so that a large one can come over a slow link."""
_MAX_HEAD_BYTES = 2**20


class ImpatientProtocol(HttpToolsProtocol):
    """Uvicorn itself times only the silence after an answer, and any byte ends that."""

    _deadline: float | None = None
    _timer: asyncio.TimerHandle | None = None
    _head_bytes = 0

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._expect_request()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        if self._timer:
            self._timer.cancel()

    def data_received(self, data: bytes) -> None:
        if self._deadline is None:
            self._expect_request()
        self._head_bytes += len(data)
        super().data_received(data)
        if self._head_bytes > _MAX_HEAD_BYTES:
            self.transport.close()

    def on_message_begin(self) -> None:
        if self._deadline is None:  # It follows another request in the same packet.
            self._expect_request()
        super().on_message_begin()

    def on_body(self, body: bytes) -> None:
        assert self._deadline is not None
        longest = self.loop.time() + PATIENCE_SECONDS
        self._deadline = min(self._deadline + len(body) / _BYTES_A_SECOND, longest)
        self._head_bytes = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._deadline, self._head_bytes = None, 0
        super().on_message_complete()

    def _expect_request(self) -> None:
        self._deadline = self.loop.time() + PATIENCE_SECONDS
        if not self._timer:  # One timer serves many requests, since setting one is slow.
            self._timer = self.loop.call_later(PATIENCE_SECONDS, self._check)

    def _check(self) -> None:
        self._timer = None
        if self._deadline is None:
            return
        if (left := self._deadline - self.loop.time()) > 0:
            self._timer = self.loop.call_later(left, self._check)
        else:
            self.transport.close()
