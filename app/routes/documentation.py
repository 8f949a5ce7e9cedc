"""The questions in the OpenAPI schema. `QuestionRoutes` answers them before FastAPI is reached."""

from collections.abc import Iterator, Sequence
from inspect import Parameter, Signature
from typing import Annotated, Any

from fastapi import FastAPI, HTTPException, Path, Query
from fastapi.params import Depends
from fastapi.responses import JSONResponse
from pydantic.fields import FieldInfo

from eupas.model.questions.question import A, Question, R
from eupas.model.schemas.base import Name

from ..schemas import JobStatus
from .parameters import Options

_ACCEPTED: dict[int | str, dict[str, Any]] = {
    202: {"model": JobStatus, "description": "Still computing. Poll the `Location`."}
}
_IN_PATH = {
    "region_id": Annotated[Name, Path(description="A region's id.", examples=["17"])],
    "target": Annotated[
        Name, Path(description="Any target of the city.", examples=["crime", "checkin"])
    ],
}


def document(app: FastAPI, question: Question[R, A], dependencies: Sequence[Depends] = ()) -> None:
    async def misspelt(**fields: object) -> None:
        """Only a path whose own letters or slashes are percent-encoded comes this far."""
        raise HTTPException(404)

    class Documented(JSONResponse):
        """It only names the media type in the OpenAPI schema."""

        media_type = question.media_type

    # FastAPI takes a route's parameters and their schema from its signature.
    misspelt.__signature__ = Signature(list(_parameters(question)))  # type: ignore[attr-defined]
    app.add_api_route(
        question.path.replace("}", ":path}"),
        misspelt,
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
    for name in question.path_fields:
        yield _parameter(name, _IN_PATH[name])
    for name in question.query_fields:
        yield _in_query(name, question.request.model_fields[name])
    if body := question.body:
        if any(field.is_required() for field in body.model_fields.values()):
            yield _parameter("body", body)
        else:
            yield _parameter("body", body | None, None)
    for name in ("wait", "city") if question.job else ("city",):
        yield _in_query(name, Options.model_fields[name])


def _in_query(name: str, field: FieldInfo) -> Parameter:
    query = Query(description=field.description, examples=field.examples)
    default = Parameter.empty if field.is_required() else field.default
    return _parameter(name, Annotated[field.rebuild_annotation(), query], default)


def _parameter(name: str, annotation: object, default: object = Parameter.empty) -> Parameter:
    return Parameter(name, Parameter.KEYWORD_ONLY, annotation=annotation, default=default)
