"""How far one region's predictions can be pushed by tampering only with its own counts."""

from itertools import chain, count

from torch import Generator, Tensor

from ..local.change import region_answer
from ..predictor import Answer, Predictor
from ..schemas.base import Progress, no_progress
from ..schemas.report import PushRange, PushReport
from ..schemas.robustness import PushRequest
from ..storage.checkpoint import Checkpoint
from ..trained import moved, within_range
from .pgd import SignGradient
from .scope import Scope
from .wording import counts_threat_model, header


def push(
    checkpoint: Checkpoint,
    predictor: Predictor,
    request: PushRequest,
    progress: Progress = no_progress,
) -> PushReport:
    city = checkpoint.city
    request.check(city)
    phantoms = Generator().manual_seed(request.seed) if request.slack else None
    scope = Scope.of(city, predictor.counts, request.tables, [request.region_id], phantoms)
    targets = dict.fromkeys(request.targets or city.targets)
    passes = 2 * len(targets) * (request.steps + 1) * (request.restarts + 1)
    row, done = city.row(request.region_id), count()

    budget = scope.budget(request.epsilon, request.slack)

    def pushed(target: str) -> PushRange:
        def answer(point: Tensor) -> Answer:
            progress(min(next(done) / passes, 0.99))
            return region_answer(predictor, scope.counts_at(point), row, target)

        def furthest(side: int) -> float:
            attack = SignGradient(answer, budget, lambda found: side * found.of(target).mean)
            run = attack.iterates(attack.fgsm(), request.steps - 1, request.step_size)
            after = attack.best(chain(run, attack.restarts(request))).answer.of(target)
            return float(within_range(moved(stored, clean, after.mean), after)[0])

        stored, clean = (
            checkpoint.of_target(target).prediction[row],
            answer(scope.clean).of(target).mean,
        )
        return PushRange(
            prediction=stored, lowest=min(stored, furthest(-1)), highest=max(stored, furthest(1))
        )

    ranges = {target: pushed(target) for target in targets}
    progress(1)
    return PushReport(
        **dict(header(checkpoint, counts_threat_model(city, scope, request), targets)),
        region_id=request.region_id,
        targets=ranges,
        parameters=request,
    )
