"""The outermost step: it sends the reply, with a request id, a log line and a latency sample."""

import logging
import re
from dataclasses import dataclass
from random import getrandbits
from time import perf_counter

from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from eupas.model.errors import EupasError

from .. import logs, problems
from ..messages import Call, Handler, Reply
from ..metrics import Metrics
from ..schemas import Problem

log = logging.getLogger(__name__)

_USABLE_ID = re.compile(rb"[\w.:-]{1,64}")
_UNANSWERED = Reply(499, {}, b"")
"""The customary status of a client that left."""


@dataclass(frozen=True)
class Observe:
    handle: Handler
    metrics: Metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        start, call = perf_counter(), Call(scope, receive, dict(scope["headers"]))
        given = call.headers.get(b"x-request-id")
        request_id = given if given and _USABLE_ID.fullmatch(given) else b"%016x" % getrandbits(64)
        logs.request_id.set(request_id.decode())
        try:
            reply = await self.handle(call)
        except ClientDisconnect:
            reply = _UNANSWERED
        except Exception as error:
            reply = problems.reply(_problem(error))
        status = reply.status
        headers = [
            *reply.headers.items(),
            (b"x-request-id", request_id),
            (b"x-content-type-options", b"nosniff"),
        ]
        if status != 304:
            headers.append((b"content-length", b"%d" % len(reply.body)))
        await send({"type": "http.response.start", "status": status, "headers": headers})
        await send({"type": "http.response.body", "body": reply.body})

        seconds = perf_counter() - start
        self.metrics.count_request(call.route, status, reply.headers.get(b"x-cache"), seconds)
        # The query is left out, in case a client puts a credential there.
        ms = round(seconds * 1e3, 2)
        fields = {"method": scope["method"], "path": scope["path"], "status": status, "ms": ms}
        logs.info(log, "request", fields)


def _problem(error: Exception) -> Problem:
    if isinstance(error, EupasError):
        return Problem.from_error(error)
    log.error("The request met a bug.", exc_info=error)
    cause = f"Its log has the cause, under request {logs.request_id.get()}."
    return Problem.of(500, f"The service met a bug. {cause}")
