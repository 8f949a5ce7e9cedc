"""The request's body: read once, bounded, and known to be strict JSON, whatever its label."""

from dataclasses import dataclass

from pydantic_core import from_json
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .. import problems
from ..errors import ServiceError
from ..schemas import Problem
from ..settings import MAX_BODY_BYTES

BODY = "eupas.body"
"""The key of the body in the ASGI scope."""


@dataclass(frozen=True)
class JsonBody:
    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["method"] != "POST":
            return await self.app(scope, receive, send)
        try:
            scope[BODY] = body = await _read(Request(scope, receive))
        except ClientDisconnect:
            return None
        except ServiceError as error:
            return await problems.respond(Problem.from_error(error))(scope, receive, send)
        # `curl -d` calls any body a form. It is Guard, not this header, that keeps websites out.
        MutableHeaders(scope=scope)["content-type"] = "application/json"
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        return await self.app(scope, receive_again, send)


async def _read(request: Request) -> bytes:
    _check_size(int(request.headers.get("content-length", 0)))
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        _check_size(len(body))
    if body:
        try:
            # FastAPI's parser admits NaN and lone surrogates, which no answer could then quote.
            from_json(body, allow_inf_nan=False)
        except ValueError as error:
            raise ServiceError(422, f"The body is not valid JSON: {error}.") from None
    return bytes(body)


def _check_size(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise ServiceError(413, f"The body may be at most {MAX_BODY_BYTES // 2**20} MiB.")
