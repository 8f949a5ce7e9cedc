"""What the predictions would be if some regions' counts were different."""

from collections.abc import Collection

import numpy as np

from ..data.city import City
from ..data.counts import Counts
from ..predictor import Predictor
from ..schemas.base import Progress, no_progress
from ..schemas.prediction import ASSOCIATION, Flag, Predictions, PredictRequest
from ..storage.checkpoint import Checkpoint
from ..trained import TrainedModel
from .edits import apply_edits, edited_profile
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
    far = _out_of_range(city, counts, edited, {edit.table for edit in request.scenario})
    estimates = TrainedModel(checkpoint, predictor).estimates(target, counts)
    estimates.extrapolated[[city.row(flag.region_id) for flag in far]] = True
    baseline = checkpoint.of_target(target).prediction
    moved = abs(estimates.prediction - baseline)
    moved[edited] = 0
    others = np.flatnonzero(moved > NOTICEABLE * baseline.std())
    noticeable = others[np.argsort(-moved[others], kind="stable")[:NEIGHBOURS_LISTED]].tolist()
    return Predictions.model_validate(
        {
            **prediction_fields(checkpoint, request, estimates),
            "neighbours": listed(checkpoint, target, estimates, noticeable),
            "flags": flags + far,
            "note": ASSOCIATION,
        }
    )


def _out_of_range(
    city: City, counts: Counts, rows: list[int], names: Collection[str]
) -> list[Flag]:
    flags = []
    for name in (name for name in city.profiles if name in names):
        table = city.profiles[name]
        edited = np.stack([edited_profile(city, counts, name, r).numpy(force=True) for r in rows])
        least, most = table.range
        low, high = np.minimum(least * FAR, least / FAR), np.maximum(most * FAR, most / FAR)
        flags += [
            Flag(
                region_id=city.ids[rows[r]],
                table=name,
                category=table.categories[c],
                message=f"{edited[r, c]:,.6g} is far outside the city's range for "
                f"{table.categories[c]!r}, {least[c]:,.10g} to {most[c]:,.10g}. The model has seen "
                "nothing like it, so the prediction is an extrapolation.",
            )
            for r, c in np.argwhere((edited > high) | (edited < low))
        ]
    return flags
