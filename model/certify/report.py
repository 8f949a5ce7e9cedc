"""The certificate, beside what an attack reaches."""

import numpy as np
from torch import Generator

from .. import words
from ..arrays import Floats
from ..attacks.report import report
from ..attacks.scope import MAX_PHANTOM_PAIRS, Scope
from ..attacks.wording import MOVEMENT_ONLY, condition, header
from ..errors import EupasError
from ..features.groups import EMBEDDING
from ..predictor import Predictor
from ..schemas.base import Progress, no_progress, reported, stage
from ..schemas.certificate import Certificate, Certified, CertifyRequest
from ..schemas.columns import as_rows
from ..schemas.report import TaskReport, figure
from ..schemas.robustness import PgdRequest
from ..storage.checkpoint import Checkpoint
from ..trained import moved, within_range
from ..transfer.network import BASE_EMBEDDING, BASE_TARGETS
from .bounds import Certifier

_PROVED = (
    "For all counts within the budget, each region's median and expected value stay within their "
    "limits. This is a proof and not a sample, so it has no chance of failure, up to rounding."
)
_HELD = (
    " It is proved of the served heads with the embeddings held as they are stored. The service "
    "computes those afresh on changed counts, so an attack on it is checked against the limits."
)


def certify(
    checkpoint: Checkpoint,
    predictor: Predictor,
    request: CertifyRequest,
    progress: Progress = no_progress,
) -> Certificate:
    city = checkpoint.city
    request.check(city)
    names, attack = request.names(city), request.attack(city)
    # A transferred target reads the base's network alone, and the proof covers all of that.
    kernels = predictor.weights.heads.kernels.values() if {*names} - {*city.transferred} else ()
    groups = {group for kernel in kernels for group in kernel.groups}
    if groups - {BASE_EMBEDDING, BASE_TARGETS} == {EMBEDDING}:
        raise EupasError(
            "This model's heads read only the embedding, which the proof does not cover. Train "
            "with the default head."
        )
    phantoms = Generator() if request.slack else None
    scope = Scope.of(city, predictor.counts, request.tables, request.region_ids, phantoms)
    if scope.sampled:
        raise EupasError(
            f"With `slack`, a proof must open every pair of regions to trips, and the limit is "
            f"{MAX_PHANTOM_PAIRS:,}. Name fewer `region_ids`, or leave trips out of `tables`."
        )
    attacked = report(checkpoint, predictor, attack, stage(progress, 0, 0.9))
    tasks = dict(zip(names, attacked.tasks.values(), strict=True))
    certifier = Certifier(predictor, scope, scope.budget(request.epsilon, request.slack))
    found = {
        name: _certified(checkpoint, predictor, certifier, name, tasks[name], attack)
        for name in reported(names, stage(progress, 0.9, 1))
    }
    progress(1)
    return Certificate(
        **dict(header(checkpoint, attacked.threat_model, names)),
        certifies=_PROVED + _HELD * (EMBEDDING in groups),
        targets=found,
        parameters=request,
    )


def _certified(
    checkpoint: Checkpoint,
    predictor: Predictor,
    certifier: Certifier,
    name: str,
    attacked: TaskReport,
    attack: PgdRequest,
) -> Certified:
    city, stored, clean = checkpoint.city, checkpoint.of_target(name), predictor.clean.of(name)
    bounds, y = certifier(name), city.targets[name]
    columns = {
        "prediction": stored.prediction,
        "lowest": moved(stored.prediction, clean.mean, bounds.mean.low),
        "highest": moved(stored.prediction, clean.mean, bounds.mean.high),
        "median": stored.median,
        "median_lowest": moved(stored.median, clean.median, bounds.median.low),
        "median_highest": moved(stored.median, clean.median, bounds.median.high),
    }
    columns = {key: within_range(values, clean) for key, values in columns.items()}
    shifts: Floats = np.array([attacked.shifts[i] for i in city.ids])
    reached, lowest, highest = stored.prediction + shifts, columns["lowest"], columns["highest"]
    outside = ~np.isclose(reached.clip(lowest, highest), reached, 1e-9, 0)
    shift = abs(shifts).mean()
    furthest = np.maximum(highest - stored.prediction, stored.prediction - lowest).mean()
    before = after = worst = None
    if name in city.transferred:
        proved = (
            f"the estimate of {words.plain(name)} is proved to move by at most {figure(furthest)} "
            f"in the average region, and an attack moves it by {figure(shift)}. {MOVEMENT_ONLY}"
        )
    else:
        worst = np.nanmean(np.maximum(columns["median_highest"] - y, y - columns["median_lowest"]))
        before, after = (getattr(m, attacked.metric) for m in (attacked.clean, attacked.attacked))
        proved = (
            f"a region's average error in {words.plain(name)} is proved to stay within "
            f"{figure(worst)}. It is {figure(before)} today, and an attack takes it to "
            f"{figure(after)}"
        )
    return Certified.model_validate(
        {
            "summary": f"If {condition(city, attack)}, {proved}.",
            "clean_mae": before,
            "attacked_mae": after,
            "certified_mae": worst,
            "attacked_shift": shift,
            "certified_shift": furthest,
            "outside": int(outside.sum()),
            "regions": [
                {"region_id": i, **row} for i, row in zip(city.ids, as_rows(columns), strict=True)
            ],
        }
    )
