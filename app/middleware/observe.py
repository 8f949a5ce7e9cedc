"""A request id, a log line and a latency sample for each request."""

import logging
import os
import re
from dataclasses import dataclass
from time import perf_counter

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .. import logs, problems
from ..metrics import Metrics
from ..schemas import Problem

log = logging.getLogger(__name__)

_USABLE_ID = re.compile(rb"[\w.:-]{1,64}")


@dataclass(frozen=True)
class Observe:
    app: ASGIApp
    metrics: Metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        start = perf_counter()
        given = dict(scope["headers"]).get(b"x-request-id", b"")
        request_id = given.decode() if _USABLE_ID.fullmatch(given) else os.urandom(8).hex()
        logs.request_id.set(request_id)
        added = [(b"x-request-id", request_id.encode()), (b"x-content-type-options", b"nosniff")]
        status, cache = 499, None  # The customary status of a client that left unanswered.

        async def send_marked(message: Message) -> None:
            nonlocal status, cache
            if message["type"] == "http.response.start":
                status, cache = message["status"], dict(message["headers"]).get(b"x-cache")
                message = {**message, "headers": [*message["headers"], *added]}
            await send(message)

        try:
            await self.app(scope, receive, send_marked)
        except Exception:
            log.exception("The request met a bug.")
            detail = f"The service met a bug. Its log has the cause, under request {request_id}."
            await problems.respond(Problem.of(500, detail))(scope, receive, send_marked)

        seconds = perf_counter() - start
        # Labels come from the route's pattern, since a client can invent any number of paths.
        route = getattr(scope.get("route"), "path_format", "other")
        self.metrics.count_request(route, status, cache, seconds)
        # The query is left out, in case a client puts a credential there.
        fields = {"method": scope["method"], "path": scope["path"], "status": status}
        log.info("request", extra={"fields": {**fields, "ms": round(seconds * 1e3, 2)}})
