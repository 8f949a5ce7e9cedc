"""The stored predictions, as answers. Nothing here loads torch."""

from collections.abc import Sequence
from math import isnan

import numpy as np
from pydantic_core import to_json

from ..arrays import picked
from ..data.estimates import Estimates
from ..schemas.prediction import Predictions, PredictRequest
from ..storage.checkpoint import Checkpoint
from .totals import total


def listed(
    checkpoint: Checkpoint, target: str, estimates: Estimates, rows: Sequence[int]
) -> list[dict[str, object]]:
    """The fields of a `Prediction` for each row. `estimates` are stored, or a scenario's."""
    city, e, stored = checkpoint.city, estimates, checkpoint.of_target(target).prediction
    figures = e.prediction, e.median, e.lower, e.upper, e.extrapolated, city.targets[target], stored
    return [
        {
            "region_id": city.ids[row],
            "prediction": prediction,
            "median": median,
            "lower": lower,
            "upper": upper,
            "observed": None if isnan(observed) else observed,
            "baseline": baseline,
            "change": prediction - baseline,
            "extrapolated": extrapolated,
        }
        for row, (prediction, median, lower, upper, extrapolated, observed, baseline) in zip(
            rows, picked(figures, rows), strict=True
        )
    ]


def predict(checkpoint: Checkpoint, request: PredictRequest) -> Predictions:
    return Predictions.model_validate(prediction_fields(checkpoint, request))


def predict_json(checkpoint: Checkpoint, request: PredictRequest) -> bytes:
    return to_json(prediction_fields(checkpoint, request))


def prediction_fields(
    checkpoint: Checkpoint, request: PredictRequest, estimates: Estimates | None = None
) -> dict[str, object]:
    """Of the stored predictions, unless a scenario gives `estimates` in their place."""
    target = request.target
    estimates, rows = estimates or checkpoint.of_target(target), request.rows(checkpoint.city)
    return {
        "target": target,
        "transferred": target in checkpoint.city.transferred,
        "predictions": listed(checkpoint, target, estimates, rows),
        "total": total(checkpoint, target, estimates, rows),
        "neighbours": [],
        "flags": [],
        "note": None,
    }


def outliers(checkpoint: Checkpoint, target: str) -> Predictions:
    """The regions whose observed value lies outside its interval, furthest first."""
    checkpoint.city.check_recorded(target, "outliers")
    stored = checkpoint.of_target(target)
    observed = checkpoint.city.targets[target]
    gap = np.maximum(stored.lower - observed, observed - stored.upper)
    rows = sorted(np.flatnonzero(gap > 0).tolist(), key=lambda row: -gap[row])
    predictions = listed(checkpoint, target, stored, rows)
    return Predictions.model_validate({"target": target, "predictions": predictions})
