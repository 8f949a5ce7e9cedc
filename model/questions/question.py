"""What a question is, and how any question is answered."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from string import Formatter
from typing import TYPE_CHECKING, Generic, Literal, TypeVar

from ..data.city import City
from ..errors import ArgumentError
from ..schemas.base import Message, Progress, Request, no_progress
from ..storage.checkpoint import Checkpoint

if TYPE_CHECKING:
    from ..predictor import Predictor

R = TypeVar("R", bound=Request)
A = TypeVar("A", bound=Message)

FromCheckpoint = Callable[[Checkpoint, R], A]
SlowlyFromCheckpoint = Callable[[Checkpoint, R, Progress], A]
FromPredictor = Callable[[Checkpoint, "Predictor", R, Progress], A]


@dataclass(frozen=True)
class CheckpointJob(Generic[R, A]):
    """Slow work on a checkpoint's stored arrays."""

    kind: str
    """Jobs of one kind share a queue."""
    load: Callable[[], SlowlyFromCheckpoint[R, A]]
    """Imports the function, which may bring in torch or scikit-learn."""


@dataclass(frozen=True)
class PredictorJob(Generic[R, A]):
    """Work that runs the model. The fields are those of `CheckpointJob`."""

    kind: str
    load: Callable[[], FromPredictor[R, A]]


@dataclass(frozen=True)
class Across(Generic[R, A]):
    """A read of two cities: the one that is asked, and another that the request names."""

    city: Callable[[R], str | None]
    """The other's name, or None if this request is about one city."""
    read: Callable[[Checkpoint, Checkpoint, R], A]


@dataclass(frozen=True, eq=False, kw_only=True)
class Question(Generic[R, A]):
    """It has a `read`, a `job`, or both and a `job_if` that chooses between them."""

    name: str
    """Also its operation id in the OpenAPI schema."""
    topic: str
    description: str
    request: type[R]
    answer: type[A]

    path: str
    """Its `{fields}` are the request's. The others go in the body, or if none in the query."""
    body: type[Message] | None = None
    """The request, or its base class without the path's fields."""
    media_type: str = "application/json"

    read: FromCheckpoint[R, A] | None = None
    read_json: Callable[[Checkpoint, R], bytes] | None = None
    """A quicker way to the JSON of what `read` returns."""
    across: Across[R, A] | None = None
    quick_if: Callable[[City, R], bool] = lambda city, request: False
    """The read takes under a millisecond, too little to be worth handing to a thread."""
    job: CheckpointJob[R, A] | PredictorJob[R, A] | None = None
    job_if: Callable[[R], bool] = lambda request: True

    @property
    def method(self) -> Literal["GET", "POST"]:
        return "POST" if self.body else "GET"

    @cached_property
    def path_fields(self) -> tuple[str, ...]:
        return tuple(name for _, name, _, _ in Formatter().parse(self.path) if name)

    @cached_property
    def query_fields(self) -> tuple[str, ...]:
        elsewhere = {*self.path_fields, *(self.body.model_fields if self.body else ())}
        return tuple(name for name in self.request.model_fields if name not in elsewhere)

    def other_city(self, request: R) -> str | None:
        return self.across.city(request) if self.across else None

    def is_job(self, request: R) -> bool:
        return self.job is not None and self.job_if(request)

    def needs_predictor(self, request: R) -> bool:
        return isinstance(self.job, PredictorJob) and self.job_if(request)

    def preload(self) -> None:
        """Import now what the first answer would otherwise wait for."""
        if self.job:
            self.job.load()


def answer(
    question: Question[R, A],
    request: R,
    checkpoint: Checkpoint,
    predictor: "Predictor | None" = None,
    progress: Progress = no_progress,
    other: Checkpoint | None = None,
) -> A:
    """Answer in this thread. `predictor` may be absent unless the question `needs_predictor`.

    `other` is the checkpoint of the request's `other_city`, unless that is this city.
    """
    if question.across and (name := question.other_city(request)) is not None:
        if other is None and name != checkpoint.city.name:
            raise ArgumentError(
                f"in_city: A model knows no other city by name. Give the eupas.Model of {name!r}."
            )
        return question.across.read(checkpoint, other or checkpoint, request)
    job = question.job if question.is_job(request) else None
    if job is None and question.read:
        return question.read(checkpoint, request)
    if isinstance(job, CheckpointJob):
        return job.load()(checkpoint, request, progress)
    if job is None or predictor is None:
        raise TypeError(f"{question.name} cannot answer this request from a checkpoint alone.")
    return job.load()(checkpoint, predictor, request, progress)


def read_as_json(
    question: Question[R, A],
    request: R,
    checkpoint: Checkpoint,
    other: Checkpoint | None = None,
    amend: Callable[[A], Message] = lambda found: found,
) -> bytes:
    """The answer to a request that is no job. `amend` sees it unless `read_json` writes it."""
    if question.read_json and question.other_city(request) is None:
        return question.read_json(checkpoint, request)
    return amend(answer(question, request, checkpoint, other=other)).model_dump_json().encode()
