"""FGSM and PGD on one task: the attack at the requested epsilon, and the curve around it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice

import torch
from torch import Tensor

from ..schemas.robustness import FgsmRequest, PgdRequest
from .evaluator import Evaluator, Finding, Objective, TwoSided, worst
from .pgd import A, Iterate, SignGradient

CURVE = (0, 0.25, 0.5, 2)
"""The curve's other points, as multiples of the requested epsilon."""
_SMALL_EPSILON = 0.2


def gradient_findings(
    evaluator: Evaluator[A], task: Objective[A], request: FgsmRequest | PgdRequest
) -> list[Finding]:
    """One finding for each epsilon of the curve, in rising order.

    PGD is judged at every point at which FGSM is, so it is never the weaker. A point that lies
    within one budget lies within every larger one, so the curve never turns back.
    """

    def attack(epsilon: float) -> SignGradient[A]:
        return SignGradient(
            partial(evaluator.answer, [task]),
            evaluator.scope.budget(epsilon, request.slack),
            task.losses,
        )

    def finding(epsilon: float, iterate: Iterate[A]) -> Finding:
        point = evaluator.scope.budget(epsilon, request.slack).at(iterate.position)
        return Finding("gradient", epsilon, point, evaluator.assess(task, point, iterate.answer))

    main = attack(request.epsilon)
    fgsm = main.fgsm()
    finalists = list(_finalists(main, task, fgsm, request))
    settled = isinstance(request, PgdRequest) and len(finalists) == 1
    if settled:
        evaluator.left -= planned_passes(task, request) - 3 - _other_epsilons(request)
    found = [Finding("gradient", 0, evaluator.scope.clean, task.clean)]
    found += [finding(request.epsilon, iterate) for iterate in finalists]
    epsilons = sorted({request.epsilon * factor for factor in (1, *CURVE)})
    for epsilon in epsilons:
        if epsilon == request.epsilon or epsilon == request.slack == 0:
            continue
        other = attack(epsilon)
        found.append(finding(epsilon, other.at(fgsm)))
        if isinstance(request, PgdRequest) and not settled:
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
    attack: SignGradient[A], task: Objective[A], fgsm: Tensor, request: FgsmRequest | PgdRequest
) -> Iterator[Iterate[A]]:
    """FGSM's point, then for PGD the best iterate of each run. Only one if PGD has settled."""
    if isinstance(request, FgsmRequest):
        yield attack.at(fgsm)
        return
    run = attack.iterates(fgsm, request.steps - 1, request.step_size)
    start = list(islice(run, 2))
    if isinstance(task, TwoSided) and _has_settled(attack, task, start, request):
        yield attack.best(start)
        return
    yield start[0]
    yield (best := attack.best(chain(start, run)))
    if isinstance(task, TwoSided):
        yield attack.best(_other_sides(attack, task, best, request))
    yield from attack.restarts(request)


def _has_settled(
    attack: SignGradient[A], task: TwoSided[A], start: list[Iterate[A]], request: PgdRequest
) -> bool:
    """In a small, even budget where a second step changes nothing, the model is as good as linear.

    FGSM's point is then the worst. Whoever asks for more than the usual effort gets all of it.
    """
    usual = PgdRequest()
    modest = 1 < request.steps <= usual.steps and request.restarts <= usual.restarts
    if not modest or request.slack or request.epsilon > _SMALL_EPSILON:
        return False
    first, second = map(attack.total, start)
    return abs(second - first) <= task.tolerance * first


def _other_sides(
    attack: SignGradient[A], task: TwoSided[A], best: Iterate[A], request: PgdRequest
) -> Iterator[Iterate[A]]:
    """A run in which each region errs on whichever side it can be driven further.

    The gradient only deepens an error on its present side. Driving every prediction up, and then
    down, shows which regions have more room on the other one.
    """
    up = replace(attack, loss=task.residuals).fgsm()
    extremes = [attack.at(up), attack.at(-up)]
    yield from extremes
    reached = torch.stack([task.residuals(iterate.answer) for iterate in (best, *extremes)])
    sides = reached.gather(0, reached.abs().argmax(dim=0, keepdim=True))[0].sign()
    start = replace(attack, loss=lambda answer: sides * task.residuals(answer)).fgsm()
    yield from attack.iterates(start, request.steps // 2, request.step_size)


def planned_passes(task: Objective[A], request: FgsmRequest | PgdRequest) -> int:
    others = _other_epsilons(request)
    if isinstance(request, FgsmRequest):
        return 2 + others
    sides = 5 + request.steps // 2 if isinstance(task, TwoSided) else 0
    return (request.steps + 1) * (1 + request.restarts) + sides + others * (2 + request.steps // 4)


def _other_epsilons(request: FgsmRequest | PgdRequest) -> int:
    return len(CURVE) - (request.slack == 0)
