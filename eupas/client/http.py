"""The client's side of HTTP: problem documents, retries, jobs and pages."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import httpx
from pydantic import BaseModel, ValidationError

from eupas.app.schemas import JobStatus, Problem
from eupas.client.ids import marked
from eupas.client.methods import OnJob
from eupas.model.analysis.paging import P, every_page
from eupas.model.errors import ArgumentError, EupasError, NotFoundError
from eupas.model.questions.question import A, Question, R
from eupas.model.schemas.base import as_text

POLL_SECONDS = 1
RETRIES = 3


class ApiError(EupasError):
    """The service refused a request, or its job failed. The text is the service's own."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.problem = problem
        self.status = problem.status

    def __str__(self) -> str:
        return self.problem.detail


class ApiNotFoundError(ApiError, NotFoundError):
    """So that one `except` serves a client and a model."""


class ApiArgumentError(ApiError, ArgumentError):
    """The same for a bad argument."""


def _error(problem: Problem) -> ApiError:
    if problem.status == httpx.codes.NOT_FOUND:
        return ApiNotFoundError(problem)
    return (ApiArgumentError if problem.errors else ApiError)(problem)


@dataclass(frozen=True)
class Connection:
    http: httpx.Client
    job_timeout: float | None

    def send(self, method: str, path: str, body: object = None, **query: Any) -> httpx.Response:
        """A successful response. A busy service is asked again, when it says to."""
        stated = {name: value for name, value in query.items() if value is not None}
        for retries_left in range(RETRIES, -1, -1):
            try:
                response = self.http.request(method, path, params=stated, json=body)
            except httpx.TransportError as error:
                address = self.http.base_url.copy_with(userinfo=b"")
                raise EupasError(f"No answer from {address}: {error}") from error
            if response.is_success:
                return response
            pause = response.headers.get("Retry-After", "")
            if not (retries_left and pause.isdigit()):
                break
            time.sleep(int(pause))
        raise _error(_problem(response))

    def get(self, kind: type[A], path: str, **query: Any) -> A:
        return kind.model_validate_json(self.send("GET", path, **query).content)

    def pages(self, kind: type[P], path: str, **query: Any) -> Iterator[P]:
        checkpoints = set()

        def page_at(offset: int) -> P:
            response = self.send("GET", path, offset=offset, **query)
            checkpoints.add(response.headers["X-Checkpoint"])
            if len(checkpoints) > 1:
                raise EupasError("The model was retrained part way through the list. Ask again.")
            return marked(kind.model_validate_json(response.content), _id_type(response))

        return every_page(page_at)

    def ask(self, question: Question[R, A], request: R, on_job: OnJob | None) -> A:
        start, fields, body = time.monotonic(), dict(request), None
        path = question.path.format_map({n: path_segment(fields[n]) for n in question.path_fields})
        query = {name: fields[name] for name in question.query_fields}
        if question.body:
            in_body = set(question.body.model_fields)
            body = request.model_dump(mode="json", include=in_body, exclude_unset=True)
        if question.job:
            query["wait"] = 0 if on_job else POLL_SECONDS
        response = self.send(question.method, path, body, **query)
        if response.status_code != httpx.codes.ACCEPTED:
            return marked(question.answer.model_validate_json(response.content), _id_type(response))
        job = JobStatus.model_validate_json(response.content)
        found = question.answer.model_validate(self._result(job, start, on_job))
        return marked(found, _id_type(response))

    def _result(self, job: JobStatus, start: float, on_job: OnJob | None) -> BaseModel:
        while job.result is None:
            if job.error:
                raise _error(job.error)
            if on_job:
                on_job(job)
            if self.job_timeout is not None and time.monotonic() - start > self.job_timeout:
                raise TimeoutError(
                    f"Job {job.id} is still {job.status} after {self.job_timeout:g} s. "
                    "Send the same request to go on waiting, or cancel it."
                )
            job = self.get(JobStatus, f"jobs/{job.id}", wait=POLL_SECONDS)
        return job.result


def _id_type(response: httpx.Response) -> str:
    return str(response.headers.get("X-Id-Type", "text"))


def path_segment(name: object) -> str:
    # A bare "." or ".." would be read as a step in the path.
    return quote(str(as_text(name)), safe="").replace(".", "%2E")


def _problem(response: httpx.Response) -> Problem:
    try:
        return Problem.model_validate_json(response.content)
    except ValidationError:  # A proxy's own error page.
        status, reason = response.status_code, response.reason_phrase
        return Problem(title=reason, status=status, detail=f"The answer was {status} {reason}.")
