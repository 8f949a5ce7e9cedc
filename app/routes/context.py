"""What the routes share: the service, and the headers that say which checkpoint answered."""

from typing import Annotated

from fastapi import Depends, Request

from ..service import Service
from ..version import CODE_VERSION


def validators(digest: str) -> dict[str, str]:
    """Headers for an answer that its address, the checkpoint and the code decide."""
    return {"ETag": f'W/"{digest}-{CODE_VERSION}"', "Cache-Control": "private, no-cache"}


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


CurrentService = Annotated[Service, Depends(_service)]
