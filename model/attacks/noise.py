"""Faults with no attacker: the Poisson test of the EUPAS paper's Figure 8, and lost records."""

from collections.abc import Callable, Sequence

import torch
from torch import Generator, Tensor

from ..schemas.report import Source
from ..schemas.robustness import NoiseRequest
from .evaluator import Evaluator, Finding, Objective
from .pgd import A
from .scope import Cells

PAPER_SHARES = (0.1, 0.3, 0.9)


def poisson_noise(scope: Cells, share: float, generator: Generator) -> Tensor:
    """Each cell gains, with probability `share`, a Poisson count of mean 1."""
    hit = torch.rand(scope.clean.shape, generator=generator) < share
    return (
        scope.clean
        + torch.poisson(hit.float(), generator).to(scope.clean) * scope.record * scope.inside
    )


def lost_records(scope: Cells, share: float, generator: Generator) -> Tensor:
    """Each record is lost with probability `share`. A fractional count is cut into equal parts."""
    counts = (scope.clean * scope.inside).cpu().double()
    records = (counts.abs() / scope.record.cpu().clamp(min=1e-30)).ceil()
    lost = torch.binomial(records, torch.full_like(records, share), generator)
    return scope.clean - (counts / records.clamp(min=1) * lost).to(scope.clean)


FAULTS: dict[Source, Callable[[Cells, float, Generator], Tensor]] = {
    "poisson": poisson_noise,
    "lost": lost_records,
}


def noise_shares(request: NoiseRequest) -> list[float]:
    return sorted({0, request.epsilon, *PAPER_SHARES})


def noise_findings(
    evaluator: Evaluator[A], tasks: Sequence[Objective[A]], request: NoiseRequest
) -> dict[Objective[A], list[Finding]]:
    found: dict[Objective[A], list[Finding]] = {task: [] for task in tasks}
    for source, fault in FAULTS.items():
        for share in noise_shares(request):
            generator = Generator().manual_seed(request.seed)
            points = (
                fault(evaluator.scope, share, generator)
                for _ in range(request.steps if share else 1)
            )
            for task, finding in evaluator.worst_of(points, tasks, source, share).items():
                found[task].append(finding)
    return found
