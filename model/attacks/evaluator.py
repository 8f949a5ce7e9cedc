"""The model under attack. Every pass takes the served path, with the graphs rebuilt."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from ..predictor import Answer
from ..schemas.base import Progress
from ..schemas.report import Source
from ..trained import TrainedModel
from .scope import Scope
from .tasks import Assessment, Task


@dataclass(frozen=True)
class Finding:
    source: Source
    epsilon: float
    point: Tensor
    assessment: Assessment


@dataclass
class Evaluator:
    model: TrainedModel
    scope: Scope
    progress: Progress
    left: int
    """About how many passes the work still takes."""
    done: float = 0

    def answer(self, tasks: Sequence[Task], point: Tensor) -> Answer:
        self.progress(min(self.done, 0.99))
        self.done += (1 - self.done) / max(self.left, 1)
        self.left -= 1
        targets = [task.target for task in tasks if task.target is not None]
        return self.model.predictor(self.scope.counts_at(point), targets=targets)

    def assess(self, task: Task, point: Tensor, answer: Answer) -> Assessment:
        if torch.equal(point, self.scope.clean):
            return task.clean
        return task.assess(answer)

    def worst_of(
        self, points: Iterable[Tensor], tasks: list[Task], source: Source, epsilon: float
    ) -> dict[Task, Finding]:
        """The point that harms each task most. One pass serves all the tasks."""
        found: dict[Task, Finding] = {}
        for point in points:
            answer = self.answer(tasks, point)
            for task in tasks:
                finding = Finding(source, epsilon, point, self.assess(task, point, answer))
                found[task] = worst([found.get(task, finding), finding])
        return found


def worst(findings: Iterable[Finding]) -> Finding:
    """The most harmful, and of equals the first."""
    return max(findings, key=lambda finding: finding.assessment.harm)
