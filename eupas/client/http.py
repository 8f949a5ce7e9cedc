"""The client's side of HTTP: problem documents, retries, jobs and pages."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel, ValidationError

from eupas.app.schemas import JobStatus, Problem
from eupas.model.errors import EupasError
from eupas.model.schemas.regions import Page

Answer = TypeVar("Answer", bound=BaseModel)
OnePage = TypeVar("OnePage", bound=Page)
OnJob = Callable[[JobStatus], None]

POLL_SECONDS = 1
RETRIES = 3
PAGE_SIZE = 5_000


class ApiError(EupasError):
    """The service refused a request, or its job failed. The text is the service's own."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.problem = problem
        self.status = problem.status

    def __str__(self) -> str:
        return self.problem.detail


@dataclass(frozen=True)
class Connection:
    http: httpx.Client
    job_timeout: float | None

    def send(
        self, method: str, path: str, body: BaseModel | None = None, **query: Any
    ) -> httpx.Response:
        """A successful response. A busy service is asked again, when it says to."""
        stated = {name: value for name, value in query.items() if value is not None}
        json = body.model_dump(mode="json", exclude_unset=True) if body else None
        for retries_left in range(RETRIES, -1, -1):
            try:
                response = self.http.request(method, path, params=stated, json=json)
            except httpx.TransportError as error:
                address = self.http.base_url.copy_with(userinfo=b"")
                raise EupasError(f"No answer from {address}: {error}") from error
            if response.is_success:
                return response
            pause = response.headers.get("Retry-After", "")
            if not (retries_left and pause.isdigit()):
                break
            time.sleep(int(pause))
        raise ApiError(_problem(response))

    def get(self, kind: type[Answer], path: str, **query: Any) -> Answer:
        return kind.model_validate_json(self.send("GET", path, **query).content)

    def pages(self, kind: type[OnePage], path: str, **query: Any) -> Iterator[OnePage]:
        offset: int | None = 0
        checkpoints = set()
        while offset is not None:
            response = self.send("GET", path, offset=offset, limit=PAGE_SIZE, **query)
            checkpoints.add(response.headers["X-Checkpoint"])
            if len(checkpoints) > 1:
                raise EupasError("The model was retrained part way through the list. Ask again.")
            page = kind.model_validate_json(response.content)
            yield page
            offset = page.next_offset

    def compute(
        self,
        kind: type[Answer],
        path: str,
        body: BaseModel | None = None,
        on_job: OnJob | None = None,
        **query: Any,
    ) -> Answer:
        """The answer of a route that may start a job. A body makes it a POST."""
        start = time.monotonic()
        wait = 0 if on_job else POLL_SECONDS
        response = self.send("POST" if body else "GET", path, body, wait=wait, **query)
        if response.status_code != httpx.codes.ACCEPTED:
            return kind.model_validate_json(response.content)
        job = JobStatus.model_validate_json(response.content)
        while job.result is None:
            if job.error:
                raise ApiError(job.error)
            if on_job:
                on_job(job)
            if self.job_timeout is not None and time.monotonic() - start > self.job_timeout:
                raise TimeoutError(
                    f"Job {job.id} is still {job.status} after {self.job_timeout:g} s. "
                    "Send the same request to go on waiting, or cancel it."
                )
            job = self.get(JobStatus, f"jobs/{job.id}", wait=POLL_SECONDS)
        return kind.model_validate(job.result)


def _problem(response: httpx.Response) -> Problem:
    try:
        return Problem.model_validate_json(response.content)
    except ValidationError:  # A proxy's own error page.
        status, reason = response.status_code, response.reason_phrase
        return Problem(title=reason, status=status, detail=f"The answer was {status} {reason}.")
