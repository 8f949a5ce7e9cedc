"""The innermost step: FastAPI, for every route that is not a question."""

from dataclasses import dataclass

from starlette.types import ASGIApp, Message

from ..messages import Call, Reply

_ADDED_LATER = (b"content-length", b"x-content-type-options")


@dataclass(frozen=True)
class Framework:
    app: ASGIApp

    async def __call__(self, call: Call) -> Reply:
        messages: list[Message] = []
        unread: list[Message] = [{"type": "http.request", "body": call.body}]

        async def receive() -> Message:
            return unread.pop() if unread else await call.receive()

        async def collect(message: Message) -> None:
            messages.append(message)

        # FastAPI routes no HEAD, and the server leaves the body out by itself.
        scope = {**call.scope, "method": "GET"} if call.scope["method"] == "HEAD" else call.scope
        try:
            await self.app(scope, receive, collect)
        finally:
            call.route = getattr(scope.get("route"), "path_format", call.route)
        start, *parts = messages
        headers = {name: value for name, value in start["headers"] if name not in _ADDED_LATER}
        return Reply(start["status"], headers, b"".join(part.get("body", b"") for part in parts))
