"""A route for each question, made from its entry in the list."""

from collections.abc import Iterator, Sequence
from inspect import Parameter, Signature
from typing import Annotated, Any

from fastapi import FastAPI, Path, Query, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.params import Depends
from fastapi.responses import JSONResponse
from pydantic import ValidationError

from eupas.model.questions.question import A, Question, R
from eupas.model.schemas.base import Message, Name

from ..schemas import JobStatus
from .context import Selected, Selection, Wait

_ACCEPTED: dict[int | str, dict[str, Any]] = {
    202: {"model": JobStatus, "description": "Still computing. Poll the `Location`."}
}
_IN_PATH = {
    "region_id": Annotated[Name, Path(description="A region's id.", examples=["17"])],
    "target": Annotated[
        Name, Path(description="Any target of the city.", examples=["crime", "checkin"])
    ],
}


def add_route(app: FastAPI, question: Question[R, A], dependencies: Sequence[Depends] = ()) -> None:
    async def endpoint(
        selected: Selection, body: Message | None = None, wait: float | None = None, **fields: Any
    ) -> Response:
        request = _request(question, body, fields)
        if question.is_job(request):
            return await selected.compute(question, request, wait)
        if question.quick_if(selected.checkpoint.city, request):
            return selected.read(question, request)
        return await run_in_threadpool(selected.read, question, request)

    class Documented(JSONResponse):
        """It only names the media type in the OpenAPI schema."""

        media_type = question.media_type

    # FastAPI takes a route's parameters, their checks and their schema from its signature.
    endpoint.__signature__ = Signature(list(_parameters(question)))  # type: ignore[attr-defined]
    app.add_api_route(
        question.path.replace("}", ":path}"),  # An id or a target may hold a slash.
        endpoint,
        methods=[question.method],
        name=question.name,
        dependencies=dependencies,
        tags=[question.topic],
        description=question.description,
        response_model=question.answer,
        response_class=Documented,
        responses=_ACCEPTED if question.job else None,
    )


def _parameters(question: Question[R, A]) -> Iterator[Parameter]:
    yield _parameter("selected", Selected)
    for name in question.path_fields:
        yield _parameter(name, _IN_PATH[name])
    for name in question.query_fields:
        field = question.request.model_fields[name]
        query = Query(description=field.description, examples=field.examples)
        default = Parameter.empty if field.is_required() else field.default
        yield _parameter(name, Annotated[field.rebuild_annotation(), query], default)
    if body := question.body:
        if any(field.is_required() for field in body.model_fields.values()):
            yield _parameter("body", body)
        else:
            whole = body is question.request  # `null` may stand for a request, not a part of one.
            yield _parameter("body", body | None if whole else body, None if whole else body())
    if question.job:
        yield _parameter("wait", Wait, None)


def _parameter(name: str, annotation: object, default: object = Parameter.empty) -> Parameter:
    return Parameter(name, Parameter.KEYWORD_ONLY, annotation=annotation, default=default)


def _request(question: Question[R, A], body: Message | None, fields: dict[str, Any]) -> R:
    if isinstance(body, question.request):
        return body
    try:
        return question.request(**fields, **(vars(body) if body else {}))
    except ValidationError as error:
        # FastAPI has checked each field by itself, but no rule that spans several.
        faults = [{**fault, "loc": ("query", *fault["loc"])} for fault in error.errors()]
        raise RequestValidationError(faults) from None
