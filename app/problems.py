"""Every error as an RFC 9457 problem document."""

from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from .messages import Headers, Reply
from .routes.parameters import invalid
from .schemas import Problem

MEDIA_TYPE = "application/problem+json"

_CONTENT = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
DOCUMENTED: dict[int | str, dict[str, Any]] = {
    "4XX": {"description": "The request is at fault. `detail` says how.", "content": _CONTENT},
    "5XX": {"description": "The service cannot compute this now.", "content": _CONTENT},
}


def reply(problem: Problem, headers: Headers | None = None) -> Reply:
    headers = {b"content-type": MEDIA_TYPE.encode(), **(headers or {})}
    if problem.status in (429, 503):
        headers[b"retry-after"] = b"2"
    return Reply(problem.status, headers, problem.model_dump_json().encode())


def install(app: FastAPI) -> None:
    """Words FastAPI's own errors. All others rise to `Observe`, which answers them."""

    @app.exception_handler(HTTPException)
    async def routing(request: Request, error: HTTPException) -> Response:
        allowed = (error.headers or {}).get("Allow")
        cause = f"This route takes {allowed}" if allowed else error.detail
        problem = Problem.of(error.status_code, f"{cause}. /docs lists the routes.")
        return Response(problem.model_dump_json(), problem.status, error.headers, MEDIA_TYPE)

    @app.exception_handler(RequestValidationError)
    async def bad_parameters(request: Request, error: RequestValidationError) -> Response:
        raise invalid(error.errors())
