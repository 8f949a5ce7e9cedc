"""What the predictions would be if some regions' counts were different."""

from dataclasses import replace

import numpy as np

from ..data.city import City
from ..data.counts import Counts
from ..data.profiles import Profiles
from ..predictor import Predictor
from ..schemas.base import Progress, no_progress
from ..schemas.prediction import ASSOCIATION, Flag, Predictions, PredictRequest
from ..storage.checkpoint import Checkpoint
from ..trained import TrainedModel
from .edits import apply_edits
from .predictions import Estimates, predict

NEIGHBOURS_LISTED = 20
NOTICEABLE = 1e-4
"""A smaller change than this share of the predictions' spread is not worth listing."""
FAR = 1.5
"""A count is far outside the city's range at this factor beyond its largest or smallest."""


def simulate(
    checkpoint: Checkpoint,
    predictor: Predictor,
    request: PredictRequest,
    progress: Progress = no_progress,
) -> Predictions:
    city = checkpoint.city
    request.check(city)
    if not request.scenario:
        return predict(checkpoint, request)
    progress(0)
    counts, flags = apply_edits(city, predictor.counts, request.scenario)
    progress(0.5)
    estimates = _estimates(TrainedModel(checkpoint, predictor), counts, request.target)
    edited = sorted({city.row(edit.region_id) for edit in request.scenario})
    moved = abs(estimates.prediction - estimates.baseline)
    moved[edited] = 0
    largest = np.argsort(-moved, kind="stable")[:NEIGHBOURS_LISTED]
    noticeable = largest[moved[largest] > NOTICEABLE * estimates.baseline.std()]
    return Predictions(
        target=request.target,
        predictions=estimates.listed(city, request.rows(city)),
        neighbours=estimates.listed(city, noticeable),
        flags=flags + _out_of_range(city, counts, edited),
        note=ASSOCIATION,
    )


def _estimates(model: TrainedModel, counts: Counts, target: str) -> Estimates:
    column = model.checkpoint.city.target_column(target)
    outcome = model.outcome(model.predictor(counts))
    figures = {name: getattr(outcome, name)[:, column] for name in ("prediction", "lower", "upper")}
    return replace(Estimates.stored(model.checkpoint, target), **figures)


def _out_of_range(city: City, counts: Counts, rows: list[int]) -> list[Flag]:
    profiles = Profiles.of(city)
    least, most = profiles.counts.min(axis=0), profiles.counts.max(axis=0)
    edited = counts.profiles()[rows].numpy(force=True)
    return [
        Flag(
            region_id=city.ids[rows[r]],
            table=profiles.columns[c][0],
            category=profiles.columns[c][1],
            message=f"{edited[r, c]:,.6g} is far outside the city's range for "
            f"{profiles.columns[c][1]!r}, {least[c]:,.10g} to {most[c]:,.10g}. The model has seen "
            "nothing like it, so neither the prediction nor its interval can be trusted.",
        )
        for r, c in np.argwhere((edited > most * FAR) | (edited < least / FAR))
    ]
