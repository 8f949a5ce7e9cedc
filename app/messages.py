"""A request and its answer as plain values, which every step of the service passes on."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from starlette.types import Receive, Scope

Headers = dict[bytes, bytes]
"""By their names in lower case."""

JSON = "application/json"


@dataclass(slots=True)
class Call:
    scope: Scope
    receive: Receive
    headers: Headers
    body: bytes = b""
    route: str = "other"
    """The pattern that it matched. A client can invent any number of paths, and none of these."""


@dataclass(slots=True)
class Reply:
    status: int
    headers: Headers
    body: bytes
    lasts_with: tuple[str, ...] = ()
    """It holds as long as the checkpoints with these digests are served. Empty: only for now."""


Handler = Callable[[Call], Awaitable[Reply]]
