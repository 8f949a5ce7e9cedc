"""What the routes share: the service, and the headers that say which checkpoint answered."""

from collections.abc import Iterable
from typing import Annotated

from fastapi import Depends, Request

from ..service import Service
from ..version import CODE_VERSION


def validators(digests: Iterable[str]) -> dict[str, str]:
    """Headers for an answer that its address, these checkpoints and the code decide."""
    tag = "-".join([*digests, CODE_VERSION])
    return {"ETag": f'W/"{tag}"', "Cache-Control": "private, no-cache"}


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


CurrentService = Annotated[Service, Depends(_service)]
