"""Repeated reads, answered with the bytes sent last time, and conditional requests."""

import asyncio
import gzip
from dataclasses import replace

from cachetools import FIFOCache

from ..catalog import Catalog
from ..messages import Call, Handler, Reply
from .body import read_body

_OVERHEAD_BYTES = 1_000
_GZIP_BYTES = 4_096
_THREAD_BYTES = 65_536
"""Compressing more than this would hold up other reads."""


class ResponseCache:
    def __init__(self, handle: Handler, catalog: Catalog, max_bytes: int) -> None:
        self._handle, self._catalog, self._max_bytes = handle, catalog, max_bytes
        self._replies: FIFOCache[object, tuple[Reply, str, int]] = FIFOCache(
            max_bytes, lambda cached: cached[2]
        )

    async def __call__(self, call: Call) -> Reply:
        scope, digests = call.scope, self._catalog.digests
        method, path, query = scope["method"], scope["raw_path"], scope["query_string"]
        if method == "POST":
            call.body = await read_body(call)
        zipped = b"gzip" in call.headers.get(b"accept-encoding", b"")
        key = (method, path, query, call.body, zipped, digests)
        if cached := self._replies.get(key):
            reply, call.route, _ = cached
        else:
            reply = await self._handle(call)
            if len(reply.body) >= _GZIP_BYTES:
                reply = await _negotiated(reply, zipped)
            size = _OVERHEAD_BYTES + len(reply.body) + len(path) + len(query) + len(call.body)
            # After a reload in mid-request the answer is the new checkpoint's, and the key the old.
            current = reply.lasts_with and set(reply.lasts_with).issubset(digests)
            if current and size <= self._max_bytes:
                hit = Reply(reply.status, {**reply.headers, b"x-cache": b"hit"}, reply.body)
                self._replies[key] = hit, call.route, size
        if b"if-none-match" in call.headers and method in ("GET", "HEAD"):
            return _not_modified_if(reply, call.headers[b"if-none-match"])
        return reply


async def _negotiated(reply: Reply, zipped: bool) -> Reply:
    headers, body = {**reply.headers, b"vary": b"Accept-Encoding"}, reply.body
    if zipped and reply.status != 206:
        headers[b"content-encoding"] = b"gzip"
        small = len(body) < _THREAD_BYTES
        body = gzip.compress(body, 4) if small else await asyncio.to_thread(gzip.compress, body, 1)
    return replace(reply, headers=headers, body=body)


def _not_modified_if(reply: Reply, tags: bytes) -> Reply:
    """304 if `tags`, an If-None-Match header, names this reply."""
    etag = reply.headers.get(b"etag", b"").removeprefix(b"W/")
    if reply.status != 200 or not etag or (etag not in tags and tags != b"*"):
        return reply
    headers = {k: v for k, v in reply.headers.items() if not k.startswith(b"content-")}
    return Reply(304, headers, b"")
