"""From a request's path, query and body to its question's request, with every fault named."""

from collections.abc import Collection, Iterable, Mapping
from typing import Annotated, Any
from urllib.parse import parse_qsl

from fastapi import Depends, Request, params
from pydantic import Field, ValidationError
from pydantic_core import from_json

from eupas.model.errors import suggest
from eupas.model.questions.question import A, Question, R
from eupas.model.schemas.base import Message, Name

from ..errors import InvalidError, ServiceError
from ..settings import MAX_WAIT_SECONDS

Wait = Annotated[
    float | None,
    Field(ge=0, le=MAX_WAIT_SECONDS, description="Seconds to wait for the computation to end."),
]


class Options(Message):
    """The query parameters that are the service's, and no part of a question."""

    city: Name | None = None
    """One of /cities. Absent: the first."""
    wait: Wait = None


_DEFAULTS = Options()


def parse(
    question: Question[R, A], in_path: dict[str, str], query: bytes, body: bytes
) -> tuple[R, Options]:
    fields: dict[str, Any] = in_path
    options = _DEFAULTS
    try:
        if query:
            known = (*question.query_fields, "city", *(["wait"] if question.job else []))
            stated = _checked(query, known, question.body.model_fields if question.body else ())
            own = {name: stated.pop(name) for name in ("city", "wait") if name in stated}
            fields, options = fields | stated, Options.model_validate(own)
        if body:
            fields = fields | _in_body(question, body)
        return question.request.model_validate(fields), options
    except ValidationError as error:
        raise invalid(
            {**fault, "loc": (_place(question, error, fault["loc"]), *fault["loc"])}
            for fault in error.errors()
        ) from None


def takes(*names: str) -> params.Depends:
    """Refuses any other query parameter but `city`, which a client may add to every request."""

    async def check(request: Request) -> None:
        _checked(request.scope["query_string"], (*names, "city"), ())

    dependency: params.Depends = Depends(check)
    return dependency


def invalid(faults: Iterable[Mapping[str, Any]]) -> InvalidError:
    """From pydantic's errors."""
    return InvalidError(
        (".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, "))
        for fault in faults
    )


def _checked(query: bytes, known: Collection[str], in_body: Collection[str]) -> dict[str, str]:
    """A misspelt or repeated parameter would otherwise get the answer to another question."""
    stated: dict[str, str] = {}
    faults: dict[str, str] = {}
    for name, value in parse_qsl(query.decode(errors="replace"), keep_blank_values=True):
        if name in in_body:
            faults[name] = f"Send {name} in the JSON body, not in the address."
        elif name not in known:
            faults[name] = f"This route has no such parameter. {suggest(name, known)}"
        elif stated.setdefault(name, value) != value:
            faults[name] = "It is given more than once. Send one value."
        if len(faults) == InvalidError.LISTED:
            break
    if faults:
        raise InvalidError((f"query.{name}", fault) for name, fault in faults.items())
    return stated


def _in_body(question: Question[R, A], body: bytes) -> dict[str, Any]:
    """Whatever its label, since `curl -d` calls any body a form. Guard keeps websites out."""
    try:
        fields = from_json(body, allow_inf_nan=False)
    except ValueError as error:
        raise ServiceError(422, f"The body is not valid JSON: {error}.") from None
    if not isinstance(fields, dict | None):
        raise InvalidError([("body", "Input should be a JSON object")])
    for name in (*question.path_fields, *question.query_fields):
        if fields and name in fields:
            raise InvalidError([(f"body.{name}", f"Send {name} in the address, not in the body")])
    return fields or {}


def _place(
    question: Question[R, A], error: ValidationError, location: tuple[int | str, ...]
) -> str:
    name = location[0] if location else None
    if name in question.path_fields:
        return "path"
    in_query = name in question.query_fields or error.title == Options.__name__
    return "body" if question.body and not in_query else "query"
