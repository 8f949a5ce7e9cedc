"""What the routes share: the selected city, and the two ways to answer about it."""

from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Path, Query, Request, Response
from pydantic import BaseModel

from eupas.model.data.city import City
from eupas.model.errors import EupasError
from eupas.model.schemas.base import Name
from eupas.model.schemas.base import Request as Question
from eupas.model.schemas.prediction import PredictBody
from eupas.model.schemas.robustness import PgdRequest, PushRequest
from eupas.model.storage.checkpoint import Checkpoint

from .. import problems
from ..jobs.records import Kind
from ..middleware.response_cache import CacheableResponse
from ..schemas import JobStatus
from ..service import Service
from ..settings import MAX_WAIT_SECONDS
from ..version import CODE_VERSION

JSON = "application/json"
_BODY_FIELDS = {*PredictBody.model_fields, *PgdRequest.model_fields, *PushRequest.model_fields}

ACCEPTED: dict[int | str, dict[str, Any]] = {
    202: {"model": JobStatus, "description": "Still computing. Poll the `Location`."}
}

RegionInPath = Annotated[Name, Path(description="A region's id.", examples=["17"])]
TargetInPath = Annotated[
    Name, Path(description="Any target of the city.", examples=["crime", "checkin"])
]
Wait = Annotated[
    float | None,
    Query(ge=0, le=MAX_WAIT_SECONDS, description="Seconds to wait for the computation to end."),
]


def validators(digest: str) -> dict[str, str]:
    """Headers for an answer that its address, the checkpoint and the code decide."""
    return {"ETag": f'W/"{digest}-{CODE_VERSION}"', "Cache-Control": "private, no-cache"}


@dataclass(frozen=True)
class Selection:
    service: Service
    name: str
    checkpoint: Checkpoint

    @property
    def city(self) -> City:
        return self.checkpoint.city

    def read(self, answer: BaseModel | bytes, media_type: str = JSON) -> Response:
        body = answer if isinstance(answer, bytes) else answer.model_dump_json()
        headers = self._headers(hit=False) | validators(self.checkpoint.digest)
        return CacheableResponse(body, headers=headers, media_type=media_type)

    async def compute(self, kind: Kind, request: Question, wait: float | None) -> Response:
        wait = self.service.settings.wait_seconds if wait is None else wait
        outcome = await self.service.jobs.compute(self.checkpoint, kind, request, wait)
        job, headers = outcome.job, self._headers(outcome.hit)
        if job.result:
            return Response(job.result, 200, headers | validators(self.checkpoint.digest), JSON)
        if job.status.error:
            return problems.respond(job.status.error, headers)
        poll = {"Location": f"/jobs/{job.status.id}", "Retry-After": "1"}
        return Response(job.status.model_dump_json(), 202, headers | poll, JSON)

    def _headers(self, hit: bool) -> dict[str, str]:
        return {"X-Checkpoint": self.checkpoint.digest, "X-Cache": "hit" if hit else "miss"}


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def _select(
    request: Request,
    city: Annotated[Name | None, Query(description="One of /cities. Absent: the first.")] = None,
) -> Selection:
    if request.method == "POST" and (stray := _BODY_FIELDS.intersection(request.query_params)):
        raise EupasError(f"Send {', '.join(sorted(stray))} in the JSON body, not in the address.")
    service = await _service(request)
    return Selection(service, *service.catalog.select(city))


CurrentService = Annotated[Service, Depends(_service)]
Selected = Annotated[Selection, Depends(_select)]
