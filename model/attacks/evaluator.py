"""The model under attack. Every pass takes the served path."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar, runtime_checkable

import torch
from torch import Tensor

from ..schemas.base import Progress
from ..schemas.report import Source
from .pgd import A
from .scope import Cells
from .tasks import Assessment

A_contra = TypeVar("A_contra", contravariant=True)


class Objective(Protocol[A_contra]):
    """A loss to climb, and the real score of where that ends."""

    target: str | None
    """The head that a pass must run, if any."""
    clean: Assessment

    def losses(self, answer: A_contra) -> Tensor: ...

    def assess(self, answer: A_contra) -> Assessment: ...


@runtime_checkable
class TwoSided(Objective[A_contra], Protocol):
    """Each loss is of an error, which may be one of too much or of too little."""

    tolerance: float
    """PGD has settled if its second step changes the loss by less than this share."""

    def residuals(self, answer: A_contra) -> Tensor: ...


@dataclass(frozen=True)
class Finding:
    source: Source
    epsilon: float
    point: Tensor
    assessment: Assessment


@dataclass
class Evaluator(Generic[A]):
    model: Callable[[Tensor, list[str]], A]
    """The answer at a point, with the heads of these targets."""
    clean: A
    scope: Cells
    progress: Progress
    left: int
    """About how many passes the work still takes."""
    done: float = 0

    def answer(self, tasks: Sequence[Objective[A]], point: Tensor) -> A:
        self.progress(min(self.done, 0.99))
        self.done += (1 - self.done) / max(self.left, 1)
        self.left -= 1
        targets = [task.target for task in tasks if task.target is not None]
        return self.model(point, targets)

    def assess(self, task: Objective[A], point: Tensor, answer: A) -> Assessment:
        if torch.equal(point, self.scope.clean):
            return task.clean
        return task.assess(answer)

    def worst_of(
        self,
        points: Iterable[Tensor],
        tasks: Sequence[Objective[A]],
        source: Source,
        epsilon: float,
    ) -> dict[Objective[A], Finding]:
        """The point that harms each task most. One pass serves all the tasks."""
        found: dict[Objective[A], Finding] = {}
        for point in points:
            answer = self.answer(tasks, point)
            for task in tasks:
                finding = Finding(source, epsilon, point, self.assess(task, point, answer))
                found[task] = worst([found.get(task, finding), finding])
        return found


def worst(findings: Iterable[Finding]) -> Finding:
    """The most harmful, and of equals the first."""
    return max(findings, key=lambda finding: finding.assessment.harm)
