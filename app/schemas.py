"""The answers that the service adds to the model's: errors, jobs and probes."""

from collections.abc import Sequence
from functools import reduce
from http import HTTPStatus
from operator import or_
from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field

from eupas.model.errors import EupasError, NotFoundError
from eupas.model.questions.registry import QUESTIONS
from eupas.model.schemas.base import Message

from .errors import InvalidError, ServiceError

Status = Literal["queued", "running", "done", "failed", "cancelled"]

if TYPE_CHECKING:
    JobResult = Message
else:
    JobResult = reduce(or_, (question.answer for question in QUESTIONS.values() if question.job))


class FieldFault(Message):
    field: str = Field(examples=["body.epsilon"])
    message: str = Field(examples=["Input should be less than or equal to 10"])


class Problem(Message):
    """An RFC 9457 problem document."""

    type: str = "about:blank"
    title: str = Field(examples=["Not Found"])
    status: int = Field(examples=[404])
    detail: str = Field(examples=["Unknown target 'crimes'. Did you mean 'crime'?"])
    errors: list[FieldFault] = Field([])

    @classmethod
    def of(cls, status: int, detail: str, errors: Sequence[FieldFault] = ()) -> Self:
        title = HTTPStatus(status).phrase
        return cls(title=title, status=status, detail=detail, errors=list(errors))

    @classmethod
    def from_error(cls, error: EupasError) -> Self:
        if isinstance(error, InvalidError):
            faults = [FieldFault(field=field, message=text) for field, text in error.faults]
            return cls.of(error.status, str(error), faults)
        if isinstance(error, ServiceError):
            return cls.of(error.status, str(error))
        return cls.of(404 if isinstance(error, NotFoundError) else 422, str(error))


class JobStatus(Message):
    id: str = Field(examples=["redis-5f0c1e9ab27d4c63-8d1b6c0e4f7a92355e21c7d0"])
    checkpoint: str = Field(examples=["5f0c1e9ab27d4c63"])
    """The digest of the checkpoint that answers."""
    status: Status
    progress: float = Field(ge=0, le=1, examples=[0.4])
    error: Problem | None = None
    """Why the job failed or was cancelled."""
    result: JobResult | None = None
    """Once the job is done, what its route would have answered."""


class Health(Message):
    status: Literal["alive"] = Field("alive", examples=["alive"])


class Readiness(Message):
    status: Literal["ready", "degraded"]
    """Reads work either way. `degraded` means that there are `faults`."""
    computes: bool
    """Every city served has a worker that this process can reach."""
    faults: list[str] = Field(examples=[[]])
