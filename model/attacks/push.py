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
from .wording import heading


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

    def answer(point: Tensor) -> Answer:
        progress(min(next(done) / passes, 0.99))
        return region_answer(predictor, scope.counts_at(point), row)

    clean, budget = answer(scope.clean), scope.budget(request.epsilon, request.slack)

    def furthest(column: int, side: int) -> float:
        attack = SignGradient(
            answer, budget, lambda found: side * found.targets.column(column).mean
        )
        run = attack.iterates(attack.fgsm(), request.steps - 1, request.step_size)
        best = attack.best(chain(run, attack.restarts(request))).answer
        before, after = (found.targets.column(column) for found in (clean, best))
        stored = checkpoint.estimates.prediction[row, column]
        return float(within_range(moved(stored, before.mean, after.mean), after)[0])

    ranges = {}
    for target in targets:
        column = city.target_column(target)
        prediction = float(checkpoint.estimates.prediction[row, column])
        ranges[target] = PushRange(
            prediction=prediction,
            lowest=min(prediction, furthest(column, -1)),
            highest=max(prediction, furthest(column, 1)),
        )
    progress(1)
    return PushReport(
        **dict(heading(checkpoint, scope, request)),
        region_id=request.region_id,
        targets=ranges,
        parameters=request,
    )
