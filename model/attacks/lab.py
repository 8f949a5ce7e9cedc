"""The model under attack. Every pass takes the served path, with the graphs rebuilt."""

from collections.abc import Iterable
from dataclasses import dataclass

import torch
from torch import Tensor

from model.attacks.scope import Scope
from model.attacks.tasks import Task, Verdict
from model.predictor import Answer
from model.probe import Probe
from model.questions.base import Progress
from model.questions.report import Source


@dataclass(frozen=True)
class Finding:
    source: Source
    epsilon: float
    point: Tensor
    verdict: Verdict


@dataclass
class Lab:
    probe: Probe
    scope: Scope
    progress: Progress
    planned: int
    """About how many passes the work will take."""
    passes: int = 0

    def answer(self, point: Tensor) -> Answer:
        self.progress(min(self.passes / self.planned, 0.99))
        self.passes += 1
        return self.probe.predictor.forward(self.scope.counts_at(point))

    def judge(self, task: Task, point: Tensor, answer: Answer) -> Verdict:
        if torch.equal(point, self.scope.clean):
            return task.clean
        return task.judge(self.probe.outcome(answer))

    def worst_of(
        self, points: Iterable[Tensor], tasks: list[Task], source: Source, epsilon: float
    ) -> dict[Task, Finding]:
        """The point that harms each task most. One pass serves all the tasks."""
        found: dict[Task, Finding] = {}
        for point in points:
            answer = self.answer(point)
            for task in tasks:
                finding = Finding(source, epsilon, point, self.judge(task, point, answer))
                found[task] = worst([found.get(task, finding), finding])
        return found


def worst(findings: Iterable[Finding]) -> Finding:
    """The most harmful, and of equals the first."""
    return max(findings, key=lambda finding: finding.verdict.harm)
