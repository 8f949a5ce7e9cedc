"""The request's body, read once and bounded."""

from starlette.requests import ClientDisconnect

from ..errors import ServiceError
from ..messages import Call
from ..settings import MAX_BODY_BYTES


async def read_body(call: Call) -> bytes:
    _check_size(int(call.headers.get(b"content-length", 0)))
    body, more = bytearray(), True
    while more:
        message = await call.receive()
        if message["type"] == "http.disconnect":
            raise ClientDisconnect
        body += message.get("body", b"")
        _check_size(len(body))
        more = message.get("more_body", False)
    return bytes(body)


def _check_size(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise ServiceError(413, f"The body may be at most {MAX_BODY_BYTES // 2**20} MiB.")
