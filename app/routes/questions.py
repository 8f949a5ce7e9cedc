"""A route for each question, made from its entry in the list.

They are matched and parsed here, since FastAPI takes several times as long to do that as a read
takes to answer. It also matches decoded paths, in which an id's slash looks like any other.
"""

import asyncio
import re
from collections.abc import Iterable
from functools import lru_cache, partial
from typing import Any
from urllib.parse import unquote

from eupas.model.questions.question import A, Question, R, read_as_json
from eupas.model.schemas.base import Message
from eupas.model.schemas.cities import ModelCard
from eupas.model.storage.checkpoint import Checkpoint

from .. import problems
from ..messages import JSON, Call, Handler, Headers, Reply
from ..service import Service
from ..version import CODE_VERSION
from .context import validators
from .parameters import parse


class QuestionRoutes:
    def __init__(
        self, otherwise: Handler, service: Service, questions: Iterable[Question[Any, Any]]
    ) -> None:
        self._otherwise, self._service = otherwise, service
        self._routes: dict[str, list[tuple[re.Pattern[str], Question[Any, Any]]]] = {}
        for question in questions:
            # A slash that is not percent-encoded may still be part of an id or a target.
            pattern = re.sub(r"\\{(\w+)\\}", r"(?P<\1>.*)", re.escape(question.path))
            self._routes.setdefault(question.method, []).append((re.compile(pattern), question))
        self._routes["HEAD"] = self._routes["GET"]

    async def __call__(self, call: Call) -> Reply:
        scope = call.scope
        path = scope["raw_path"].decode()
        for pattern, question in self._routes.get(scope["method"], ()):
            if match := pattern.fullmatch(path):
                call.route = question.path
                in_path = {name: unquote(text) for name, text in match.groupdict().items()}
                request, options = parse(question, in_path, scope["query_string"], call.body)
                name, checkpoint = self._service.catalog.select(options.city)
                if question.is_job(request):
                    reply = await self._compute(checkpoint, question, request, options.wait)
                elif question.quick_if(checkpoint.city, request):
                    reply = self._read(name, checkpoint, question, request)
                else:
                    reply = await asyncio.to_thread(self._read, name, checkpoint, question, request)
                if (id_type := checkpoint.city.id_type) != "text":
                    reply.headers = reply.headers | {b"x-id-type": id_type.encode()}
                return reply
        return await self._otherwise(call)

    def _read(
        self, name: str, checkpoint: Checkpoint, question: Question[R, A], request: R
    ) -> Reply:
        other = checkpoint
        digests: tuple[str, ...] = (checkpoint.digest,)
        if (other_name := question.other_city(request)) not in (None, name):
            _, other = self._service.catalog.select(other_name)
            digests += (other.digest,)
        body = read_as_json(question, request, checkpoint, other, partial(_as_served, name))
        return Reply(200, _answered(digests, question.media_type), body, lasts_with=digests)

    async def _compute(
        self, checkpoint: Checkpoint, question: Question[R, A], request: R, wait: float | None
    ) -> Reply:
        wait = self._service.settings.wait_seconds if wait is None else wait
        outcome = await self._service.jobs.compute(checkpoint, question, request, wait)
        job, headers = outcome.job, _source(checkpoint.digest, outcome.hit)
        if job.result:
            return Reply(
                200, _answered((checkpoint.digest,), question.media_type) | headers, job.result
            )
        if job.status.error:
            return problems.reply(job.status.error, headers)
        location = f"/jobs/{job.status.id}".encode()
        headers |= {b"content-type": JSON.encode(), b"location": location, b"retry-after": b"1"}
        return Reply(202, headers, job.status.model_dump_json().encode())


def _as_served(name: str, found: Message) -> Message:
    """Only the service knows the name under which it serves the city."""
    if isinstance(found, ModelCard):
        return found.model_copy(update={"city": name, "version": CODE_VERSION})
    return found


def _source(digest: str, hit: bool) -> Headers:
    return {b"x-checkpoint": digest.encode(), b"x-cache": b"hit" if hit else b"miss"}


@lru_cache(maxsize=256)
def _answered(digests: tuple[str, ...], media_type: str) -> Headers:
    """The asked city's digest comes first. Shared among replies, so never changed in place."""
    headers = validators(digests) | {"Content-Type": media_type}
    encoded = {k.lower().encode(): v.encode() for k, v in headers.items()}
    return encoded | _source(digests[0], hit=False)
