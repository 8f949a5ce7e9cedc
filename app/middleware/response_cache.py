"""Repeated reads, answered with the bytes sent last time, and conditional requests.

Routing and validation cost several times what sending an answer does, so a read that depends
only on its request and the checkpoints goes through FastAPI once.
"""

from dataclasses import dataclass
from typing import Any

from cachetools import LRUCache
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..catalog import Catalog
from .body import BODY

_CACHEABLE = "eupas.cacheable"
_OVERHEAD_BYTES = 2_000


class CacheableResponse(Response):
    """An answer that holds as long as the checkpoint in its X-Checkpoint header is served."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope[_CACHEABLE] = self.headers["X-Checkpoint"]
        await super().__call__(scope, receive, send)


@dataclass(frozen=True, slots=True)
class _StoredResponse:
    route: object
    status: int
    headers: list[tuple[bytes, bytes]]
    body: bytes

    def as_hit(self) -> "_StoredResponse":
        headers = [(k, b"hit" if k == b"x-cache" else v) for k, v in self.headers]
        return _StoredResponse(self.route, self.status, headers, self.body)

    def not_modified_if(self, tags: bytes) -> "_StoredResponse":
        """304 if `tags`, an If-None-Match header, names this response."""
        etag = dict(self.headers).get(b"etag", b"").removeprefix(b"W/")
        if self.status != 200 or not etag or (etag not in tags and tags != b"*"):
            return self
        headers = [(k, v) for k, v in self.headers if not k.startswith(b"content-")]
        return _StoredResponse(self.route, 304, headers, b"")


class ResponseCache:
    def __init__(self, app: ASGIApp, catalog: Catalog, max_bytes: int) -> None:
        self.app = app
        self._catalog = catalog
        self._responses: LRUCache[Any, tuple[_StoredResponse, int]] = LRUCache(
            max_bytes, lambda cached: cached[1]
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        asked = (scope["method"], scope["path"], scope["query_string"], scope.get(BODY, b""))
        digests = self._catalog.digests
        key = (asked, b"gzip" in headers.get(b"accept-encoding", b""), digests)
        if cached := self._responses.get(key):
            response = cached[0]
        else:
            # FastAPI routes no HEAD, and the server leaves the body out by itself.
            routed = {**scope, "method": "GET"} if scope["method"] == "HEAD" else scope
            response = await self._record(routed, receive)
            size = _OVERHEAD_BYTES + len(response.body) + sum(map(len, asked))
            # After a reload in mid-request the answer is the new checkpoint's, and the key the old.
            if routed.get(_CACHEABLE) in digests and size <= self._responses.maxsize:
                self._responses[key] = response.as_hit(), size
        scope["route"] = response.route
        if b"if-none-match" in headers and scope["method"] in ("GET", "HEAD"):
            response = response.not_modified_if(headers[b"if-none-match"])
        await send(
            {"type": "http.response.start", "status": response.status, "headers": response.headers}
        )
        await send({"type": "http.response.body", "body": response.body})

    async def _record(self, scope: Scope, receive: Receive) -> _StoredResponse:
        messages: list[Message] = []

        async def collect(message: Message) -> None:
            messages.append(message)

        await self.app(scope, receive, collect)
        start, *parts = messages
        body = b"".join(part.get("body", b"") for part in parts)
        return _StoredResponse(scope.get("route"), start["status"], start["headers"], body)
