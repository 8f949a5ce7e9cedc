"""How far one region's predictions can be pushed by tampering only with its own counts."""

from itertools import chain

from torch import Generator

from model.attacks.descent import Climber
from model.attacks.lab import Lab
from model.attacks.scope import Scope
from model.attacks.wording import heading
from model.checkpoint import Checkpoint
from model.predictor import Predictor
from model.probe import Probe
from model.questions.base import Progress, no_progress
from model.questions.report import PushRange, PushReport
from model.questions.robustness import PushRequest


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
    lab = Lab(Probe(checkpoint, predictor), scope, progress, passes)
    ranges = {}
    for target in targets:
        cell = city.row(request.region_id), city.target_column(target)
        prediction = float(checkpoint.prediction[cell])
        ranges[target] = PushRange(
            prediction=prediction,
            lowest=min(prediction, _furthest(lab, request, cell, -1)),
            highest=max(prediction, _furthest(lab, request, cell, 1)),
        )
    progress(1)
    return PushReport(
        **dict(heading(checkpoint, scope, request)),
        region_id=request.region_id,
        targets=ranges,
        parameters=request,
    )


def _furthest(lab: Lab, request: PushRequest, cell: tuple[int, int], side: int) -> float:
    budget = lab.scope.budget(request.epsilon, request.slack)
    climber = Climber(lab.answer, budget, lambda answer: side * answer.prediction[cell])
    run = climber.iterates(climber.fgsm(), request.steps - 1, request.step_size)
    best = climber.best(chain(run, climber.restarts(request)))
    return float(lab.probe.outcome(best.answer).prediction[cell])
