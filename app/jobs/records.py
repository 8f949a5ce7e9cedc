"""What the API and the workers tell each other."""

import hashlib
import uuid
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from eupas.model.questions.question import A, Question, R
from eupas.model.questions.registry import QUESTIONS

from .. import logs
from ..schemas import Problem, Status
from ..version import CODE_VERSION

_KIND_OF = {name: question.job.kind for name, question in QUESTIONS.items() if question.job}
KINDS = tuple(dict.fromkeys(_KIND_OF.values()))
"""Each kind has its own queue and worker thread, so that none waits behind a slower kind."""

Ending = Literal["done", "failed", "stopped", "handed_back"]


def queue_name(digest: str, kind: str) -> str:
    """Only a worker with this checkpoint and this code reads the queue."""
    return f"{digest}-{CODE_VERSION}-{kind}"


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True)

    @classmethod
    def parse(cls, text: bytes) -> Self | None:
        try:
            return cls.model_validate_json(text)
        except ValidationError:
            return None

    def updated(self, **changes: object) -> Self:
        return self.model_copy(update=changes)


class Task(_Record):
    """A message on a queue."""

    key: str
    """The same for identical computations. It names the job and its cached result."""
    run: str
    """Tells this submission from an earlier one of the same key, which may have been cancelled."""
    question: str
    digest: str
    request: str
    request_id: str | None
    attempt: int = 1

    @classmethod
    def of(cls, digest: str, question: Question[R, A], request: R) -> Self:
        canonical = request.model_dump_json()
        content = hashlib.sha256(f"{CODE_VERSION} {question.name} {canonical}".encode()).hexdigest()
        return cls(
            key=f"{digest}-{content[:24]}",
            run=uuid.uuid4().hex,
            question=question.name,
            digest=digest,
            request=canonical,
            request_id=logs.request_id.get(),
        )

    @property
    def kind(self) -> str:
        return _KIND_OF[self.question]

    @property
    def queue(self) -> str:
        return queue_name(self.digest, self.kind)


class Job(_Record):
    """A computation that has no result. Once it is done, its cached result stands for it."""

    run: str
    queue: str
    submitted: float
    deadline: float
    """When a job that is still queued or running counts as failed, whatever became of it."""
    status: Status = "queued"
    progress: float = 0
    error: Problem | None = None

    @property
    def active(self) -> bool:
        return self.status in ("queued", "running")

    def failed(self, status: int, detail: str) -> Self:
        return self.updated(status="failed", error=Problem.of(status, detail))


class WorkerState(_Record):
    id: str
    seen: float
    queues: list[str]
    device: str
    device_bytes: int
    """Memory in use on a CUDA device. Zero on a CPU."""
    outcomes: dict[str, dict[Ending, int]]
    """How many jobs of each kind ended each way."""
    busy_seconds: dict[str, float]
