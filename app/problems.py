"""Every error as an RFC 9457 problem document."""

from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from eupas.model.errors import EupasError

from .schemas import FieldFault, Problem

MEDIA_TYPE = "application/problem+json"
_MAX_FAULTS = 20

_CONTENT = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
DOCUMENTED: dict[int | str, dict[str, Any]] = {
    "4XX": {"description": "The request is at fault. `detail` says how.", "content": _CONTENT},
    "5XX": {"description": "The service cannot compute this now.", "content": _CONTENT},
}


def respond(problem: Problem, headers: Mapping[str, str] | None = None) -> Response:
    headers = dict(headers or {})
    if problem.status in (429, 503):
        headers["Retry-After"] = "2"
    return Response(problem.model_dump_json(), problem.status, headers, MEDIA_TYPE)


def install(app: FastAPI) -> None:
    @app.exception_handler(EupasError)
    async def known_error(request: Request, error: EupasError) -> Response:
        return respond(Problem.from_error(error))

    @app.exception_handler(HTTPException)
    async def routing(request: Request, error: HTTPException) -> Response:
        allowed = (error.headers or {}).get("Allow")
        cause = f"This route takes {allowed}" if allowed else error.detail
        detail = f"{cause}. /docs lists the routes."
        return respond(Problem.of(error.status_code, detail), error.headers)

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        faults = [
            FieldFault(
                field=".".join(map(str, fault["loc"]))[:200],
                message=fault["msg"].removeprefix("Value error, ").removesuffix("."),
            )
            for fault in error.errors()[:_MAX_FAULTS]
        ]
        detail = " ".join(f"{fault.field}: {fault.message}." for fault in faults)
        return respond(Problem.of(422, detail, faults))
