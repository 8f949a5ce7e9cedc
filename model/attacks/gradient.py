"""FGSM and PGD on one task: the attack at the requested epsilon, and the curve around it."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import torch
from torch import Tensor

from model.attacks.descent import Climber, Iterate
from model.attacks.lab import Finding, Lab, worst
from model.attacks.tasks import TargetTask, Task
from model.questions.robustness import FgsmRequest, PgdRequest

CURVE = (0, 0.25, 0.5, 2)
"""The curve's other points, as multiples of the requested epsilon."""


def gradient_findings(lab: Lab, task: Task, request: FgsmRequest | PgdRequest) -> list[Finding]:
    """One finding for each epsilon of the curve, in rising order.

    PGD is judged at every point at which FGSM is, so it is never the weaker. A point that lies
    within one budget lies within every larger one, so the curve never turns back.
    """

    def climber(epsilon: float) -> Climber:
        return Climber(lab.answer, lab.scope.budget(epsilon, request.slack), task.losses)

    def finding(epsilon: float, iterate: Iterate) -> Finding:
        point = lab.scope.budget(epsilon, request.slack).at(iterate.position)
        return Finding("gradient", epsilon, point, lab.judge(task, point, iterate.answer))

    main = climber(request.epsilon)
    fgsm = main.fgsm()
    finalists = list(_finalists(main, task, fgsm, request))
    found = [Finding("gradient", 0, lab.scope.clean, task.clean)]
    found += [finding(request.epsilon, iterate) for iterate in finalists]
    epsilons = sorted({request.epsilon * factor for factor in (1, *CURVE)})
    for epsilon in epsilons:
        if epsilon == request.epsilon or epsilon == request.slack == 0:
            continue
        other = climber(epsilon)
        found.append(finding(epsilon, other.at(fgsm)))
        if isinstance(request, PgdRequest):
            # The best position of the full attack is a good start, so a short run will do.
            run = other.iterates(
                main.best(finalists).position, request.steps // 4, request.step_size
            )
            found.append(finding(epsilon, other.best(run)))
    return [
        replace(worst(f for f in found if f.epsilon <= epsilon), epsilon=epsilon)
        for epsilon in epsilons
    ]


def _finalists(
    climber: Climber, task: Task, fgsm: Tensor, request: FgsmRequest | PgdRequest
) -> Iterator[Iterate]:
    """FGSM's point, then for PGD the best iterate of each run."""
    if isinstance(request, FgsmRequest):
        yield climber.at(fgsm)
        return
    run = climber.iterates(fgsm, request.steps - 1, request.step_size)
    yield (first := next(run))
    yield (best := climber.best(chain([first], run)))
    if isinstance(task, TargetTask):
        yield climber.best(_other_sides(climber, task, best, request))
    yield from climber.restarts(request)


def _other_sides(
    climber: Climber, task: TargetTask, best: Iterate, request: PgdRequest
) -> Iterator[Iterate]:
    """A run in which each region errs on whichever side it can be driven further.

    The gradient only deepens an error on its present side. Driving every prediction up, and then
    down, shows which regions have more room on the other one.
    """
    up = replace(climber, loss=task.residuals).fgsm()
    extremes = [climber.at(up), climber.at(-up)]
    yield from extremes
    reached = torch.stack([task.residuals(iterate.answer) for iterate in (best, *extremes)])
    sides = reached.gather(0, reached.abs().argmax(dim=0, keepdim=True))[0].sign()
    start = replace(climber, loss=lambda answer: sides * task.residuals(answer)).fgsm()
    yield from climber.iterates(start, request.steps // 2, request.step_size)


def planned_passes(task: Task, request: FgsmRequest | PgdRequest) -> int:
    others = len(CURVE) - (request.slack == 0)
    if isinstance(request, FgsmRequest):
        return 2 + others
    sides = 5 + request.steps // 2 if isinstance(task, TargetTask) else 0
    return (request.steps + 1) * (1 + request.restarts) + sides + others * (2 + request.steps // 4)
