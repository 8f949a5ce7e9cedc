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
from .predictions import listed, predict, prediction_fields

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
    target, edited = request.target, sorted({city.row(edit.region_id) for edit in request.scenario})
    far = _out_of_range(city, counts, edited)
    changed = TrainedModel(checkpoint, predictor).estimates(predictor(counts))
    estimates, baseline = changed.column(city.target_column(target)), checkpoint.of_target(target)
    flagged = np.isin(np.arange(len(city)), [city.row(flag.region_id) for flag in far])
    estimates = replace(estimates, extrapolated=estimates.extrapolated | flagged)
    moved = abs(estimates.prediction - baseline.prediction)
    moved[edited] = 0
    largest = np.argsort(-moved, kind="stable")[:NEIGHBOURS_LISTED]
    noticeable = largest[moved[largest] > NOTICEABLE * baseline.prediction.std()].tolist()
    return Predictions.model_validate(
        {
            **prediction_fields(checkpoint, request, estimates),
            "neighbours": listed(checkpoint, target, estimates, noticeable),
            "flags": flags + far,
            "note": ASSOCIATION,
        }
    )


def _out_of_range(city: City, counts: Counts, rows: list[int]) -> list[Flag]:
    profiles = Profiles.of(city)
    least, most = profiles.counts.min(axis=0), profiles.counts.max(axis=0)
    low, high = np.minimum(least * FAR, least / FAR), np.maximum(most * FAR, most / FAR)
    edited = counts.profiles()[rows].numpy(force=True)
    return [
        Flag(
            region_id=city.ids[rows[r]],
            table=profiles.columns[c][0],
            category=profiles.columns[c][1],
            message=f"{edited[r, c]:,.6g} is far outside the city's range for "
            f"{profiles.columns[c][1]!r}, {least[c]:,.10g} to {most[c]:,.10g}. The model has seen "
            "nothing like it, so the prediction is an extrapolation.",
        )
        for r, c in np.argwhere((edited > high) | (edited < low))
    ]
