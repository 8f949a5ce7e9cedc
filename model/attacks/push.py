"""How far one region's predictions can be pushed by tampering only with its own counts."""

from itertools import chain

from torch import Generator

from ..predictor import Predictor
from ..schemas.base import Progress, no_progress
from ..schemas.report import PushRange, PushReport
from ..schemas.robustness import PushRequest
from ..storage.checkpoint import Checkpoint
from ..trained import TrainedModel
from .evaluator import Evaluator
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
    evaluator = Evaluator(TrainedModel(checkpoint, predictor), scope, progress, passes)
    ranges = {}
    for target in targets:
        cell = city.row(request.region_id), city.target_column(target)
        prediction = float(checkpoint.estimates.prediction[cell])
        ranges[target] = PushRange(
            prediction=prediction,
            lowest=min(prediction, _furthest(evaluator, request, cell, -1)),
            highest=max(prediction, _furthest(evaluator, request, cell, 1)),
        )
    progress(1)
    return PushReport(
        **dict(heading(checkpoint, scope, request)),
        region_id=request.region_id,
        targets=ranges,
        parameters=request,
    )


def _furthest(
    evaluator: Evaluator, request: PushRequest, cell: tuple[int, int], side: int
) -> float:
    budget = evaluator.scope.budget(request.epsilon, request.slack)
    attack = SignGradient(evaluator.answer, budget, lambda answer: side * answer.targets.mean[cell])
    run = attack.iterates(attack.fgsm(), request.steps - 1, request.step_size)
    best = attack.best(chain(run, attack.restarts(request)))
    return float(evaluator.model.estimates(best.answer).prediction[cell])
