"""The trials that a request asks for, whatever the data and the task, and the worst of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from torch import Generator

from ..schemas.robustness import NoiseRequest, ReportRequest
from .controls import RANDOM_DRAWS, SEARCH_QUERIES, random_changes, search
from .evaluator import Evaluator, Finding, Objective, worst
from .gradient import gradient_findings, planned_passes
from .noise import FAULTS, noise_findings, noise_shares
from .pgd import A


@dataclass(frozen=True)
class Outcome:
    trials: list[Finding]
    curve: list[Finding]
    attacked: Finding

    @staticmethod
    def of(found: list[Finding], request: ReportRequest) -> "Outcome":
        noise, epsilons = isinstance(request, NoiseRequest), sorted({f.epsilon for f in found})
        # What an attacker can do within one budget, they can do within a larger one.
        curve = [
            replace(worst(f for f in found if (e if noise else 0) <= f.epsilon <= e), epsilon=e)
            for e in epsilons
        ]
        asked = [f for f in found if f.epsilon == request.epsilon]
        return Outcome(found if noise else asked, curve, worst(asked))


def findings(
    evaluator: Evaluator[A], tasks: Sequence[Objective[A]], request: ReportRequest
) -> list[list[Finding]]:
    """For each task: the attack at each epsilon and then its controls, or each kind of noise."""
    if isinstance(request, NoiseRequest):
        return list(noise_findings(evaluator, tasks, request).values())
    epsilon, generator = request.epsilon, Generator().manual_seed(request.seed)
    budget = evaluator.scope.budget(epsilon, request.slack)
    controls = [
        run(evaluator, tasks, budget, epsilon, generator) for run in (random_changes, search)
    ]
    return [
        gradient_findings(evaluator, task, request) + [found[task] for found in controls]
        for task in tasks
    ]


def passes(tasks: Sequence[Objective[A]], request: ReportRequest) -> int:
    """The most that `findings` takes."""
    if isinstance(request, NoiseRequest):
        return len(FAULTS) * (1 + (len(noise_shares(request)) - 1) * request.steps)
    return RANDOM_DRAWS + SEARCH_QUERIES + sum(1 + planned_passes(task, request) for task in tasks)


def adds_phantoms(request: ReportRequest) -> bool:
    return isinstance(request, NoiseRequest) or request.slack > 0
