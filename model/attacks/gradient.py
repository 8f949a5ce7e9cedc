"""FGSM and PGD on one task: the attack at the requested epsilon, and the curve around it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain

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
        # The gradient only deepens each error on its present side. The mirror image of the best
        # point shows which regions can be driven further on the other side.
        switcher = replace(climber, loss=partial(task.either_side, other=best.answer))
        mirror, switched = switcher.step(-best.position, 2)
        run = climber.iterates(switched, request.steps - 1, request.step_size)
        yield climber.best(chain([mirror], run))
    yield from climber.restarts(request)


def planned_passes(request: FgsmRequest | PgdRequest) -> int:
    if isinstance(request, FgsmRequest):
        return 1 + len(CURVE)
    return (request.steps + 1) * (2 + request.restarts) + len(CURVE) * (2 + request.steps // 4)
