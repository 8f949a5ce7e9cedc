"""What the routes share: the selected city, and the two ways to answer about it."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Query, Request, Response

from eupas.model.errors import EupasError
from eupas.model.questions.question import A, Question, R, answer
from eupas.model.questions.registry import QUESTIONS
from eupas.model.schemas.base import Name
from eupas.model.schemas.cities import ModelCard
from eupas.model.storage.checkpoint import Checkpoint

from .. import problems
from ..middleware.response_cache import CacheableResponse
from ..service import Service
from ..settings import MAX_WAIT_SECONDS
from ..version import CODE_VERSION

JSON = "application/json"
_BODY_FIELDS = {name for q in QUESTIONS.values() if q.body for name in q.body.model_fields}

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

    def read(self, question: Question[R, A], request: R) -> Response:
        headers = self._headers(hit=False) | validators(self.checkpoint.digest)
        return CacheableResponse(self._json(question, request), 200, headers, question.media_type)

    async def compute(self, question: Question[R, A], request: R, wait: float | None) -> Response:
        wait = self.service.settings.wait_seconds if wait is None else wait
        outcome = await self.service.jobs.compute(self.checkpoint, question, request, wait)
        job, headers = outcome.job, self._headers(outcome.hit)
        if job.result:
            return Response(job.result, 200, headers | validators(self.checkpoint.digest), JSON)
        if job.status.error:
            return problems.respond(job.status.error, headers)
        poll = {"Location": f"/jobs/{job.status.id}", "Retry-After": "1"}
        return Response(job.status.model_dump_json(), 202, headers | poll, JSON)

    def _json(self, question: Question[R, A], request: R) -> bytes | str:
        if question.read_json:
            return question.read_json(self.checkpoint, request)
        found = answer(question, request, self.checkpoint)
        if isinstance(found, ModelCard):
            # Only the service knows the name under which it serves the city.
            found = found.model_copy(update={"city": self.name, "version": CODE_VERSION})
        return found.model_dump_json()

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
