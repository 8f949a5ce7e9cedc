"""The report on errors in the recorded targets."""

import numpy as np
import torch
from torch import Tensor

from .. import words
from ..attacks.wording import header
from ..data.city import City
from ..errors import EupasError
from ..heads.fitting import Target, fit_heads
from ..predictor import Predictor
from ..schemas.base import Progress, no_progress, stage
from ..schemas.columns import as_rows
from ..schemas.records import RecordsFindings, RecordsReport, RecordsRequest
from ..schemas.report import PushRange, figure
from ..storage.checkpoint import Checkpoint
from ..trained import moved, within_range
from .influence import Influence
from .worst_case import WorstCase


def records_report(
    checkpoint: Checkpoint,
    predictor: Predictor,
    request: RecordsRequest,
    progress: Progress = no_progress,
) -> RecordsReport:
    request.check(checkpoint.city)
    if not predictor.weights.heads.penalties:
        raise EupasError("This checkpoint is too old to say what each record does. Train it again.")
    names, found = request.names(checkpoint.city), {}
    for done, name in enumerate(names):
        part = stage(progress, done / len(names), (done + 1) / len(names))
        found[name] = _findings(checkpoint, predictor, name, request, part)
    progress(1)
    threat = (
        f"The inputs are right, but {_condition(request)}, in whichever way moves each figure "
        "most, and the model is trained on those records. A region's own record never reaches its "
        "own prediction. The figures for regions hold the heads' kernels and scale as fitted."
    )
    if checkpoint.base:
        threat += " They also hold how far the heads follow the base."
    return RecordsReport(**dict(header(checkpoint, threat)), targets=found, parameters=request)


def _findings(
    checkpoint: Checkpoint,
    predictor: Predictor,
    name: str,
    request: RecordsRequest,
    progress: Progress,
) -> RecordsFindings:
    city, stored = checkpoint.city, checkpoint.of_target(name).prediction
    values = torch.tensor(city.targets[name], device=predictor.counts.pairs.device)
    influence = Influence(
        predictor, name, values, checkpoint.settings.seed, stage(progress, 0, 0.2)
    )
    worst, clean = WorstCase(influence, request.epsilon, request.wrong), influence.clean
    reach = worst.reach(stage(progress, 0.2, 0.6))
    lowest, highest = (
        within_range(moved(stored, clean.mean, end), clean) for end in (reach.lowest, reach.highest)
    )
    lowest, highest = np.minimum(lowest, stored), np.maximum(highest, stored)
    ranges = {"prediction": stored, "lowest": lowest, "highest": highest}
    regions = [{"region_id": i, **row} for i, row in zip(city.ids, as_rows(ranges), strict=True)]

    order = np.argsort(-stored, stable=True)
    rivals = worst.rivals(influence.rows.new_tensor(order), request.top, stage(progress, 0.6, 0.7))
    total = None
    if city.kind(name).adds_up:
        changed = [values.index_put((influence.rows,), y) for y in worst.extremes(reach)]
        ends = _refitted(checkpoint, predictor, name, changed, stage(progress, 0.7, 1))
        sums = [float(moved(stored, clean.mean, end).sum()) for end in (clean.mean, *ends)]
        total = PushRange(prediction=sums[0], lowest=min(sums), highest=max(sums))
    weights, chosen = torch.topk(reach.weights, min(request.top, len(reach.weights)))
    records = zip(influence.rows[chosen].tolist(), weights.tolist(), strict=True)
    typical = float(np.median(np.maximum(highest - stored, stored - lowest)))
    return RecordsFindings.model_validate(
        {
            "summary": _summary(city, name, request, typical, total, rivals),
            "typical_move": typical,
            "total": total,
            "top": [{**regions[row], "rivals": n} for row, n in zip(order, rivals, strict=False)],
            "records": [
                {"region_id": city.ids[row], "observed": city.targets[name][row], "moves": weight}
                for row, weight in records
                if weight
            ],
            "regions": regions,
        }
    )


def _refitted(
    checkpoint: Checkpoint,
    predictor: Predictor,
    name: str,
    values: list[Tensor],
    progress: Progress,
) -> list[Tensor]:
    """The expected values [N] of heads that are fitted afresh on each set of records."""
    kind, folds = checkpoint.city.kind(name), predictor.regions.targets[name].head
    transfer = predictor.weights.transfer
    guess = transfer.guesses.get(name) if transfer else None
    targets = {str(number): Target(y, kind, folds, guess) for number, y in enumerate(values)}
    fitted = fit_heads(predictor, targets, checkpoint.settings, False, progress).predictor
    return list(fitted.answer(predictor.description).targets.mean.T)


def _condition(request: RecordsRequest) -> str:
    off = f"may be off by {figure(100 * request.epsilon)}%"
    if not request.wrong:
        return f"every recorded value {off}"
    wrong = "one region's record" if request.wrong == 1 else f"{request.wrong:,} regions' records"
    return f"{wrong} may be wholly wrong" + (f" and every other {off}" if request.epsilon else "")


def _summary(
    city: City,
    name: str,
    request: RecordsRequest,
    typical: float,
    total: PushRange | None,
    rivals: list[int],
) -> str:
    unit = city.kind(name).adds_up is not False and words.unit(name)
    what, amount = ("", f" {unit}") if unit else (f" of {words.plain(name)}", "")
    text = (
        f"If {_condition(request)}, a typical region's prediction{what} can move by up to "
        f"{figure(typical)}{amount}."
    )
    if total:
        text += (
            f" The city's total of {figure(total.prediction)} could be {figure(total.lowest)} to "
            f"{figure(total.highest)}."
        )
    safe = rivals.count(0)
    verb = "is" if safe <= 1 else "are"
    return f"{text} Of the top {len(rivals)}, {safe or 'none'} {verb} sure to stay there."
