"""The stored predictions, as answers. Nothing here loads torch."""

from collections.abc import Sequence
from math import isnan

import numpy as np
from pydantic import TypeAdapter

from ..data.estimates import Estimates
from ..schemas.prediction import Prediction, Predictions, PredictRequest
from ..storage.checkpoint import Checkpoint
from .totals import total

_LIST = TypeAdapter(list[Prediction])
"""Validating a whole list in one call is quicker than building its items one by one."""


def listed(
    checkpoint: Checkpoint, target: str, estimates: Estimates, rows: Sequence[int]
) -> list[Prediction]:
    """`estimates` are one target's, as stored or under a scenario."""
    city, e, chosen = checkpoint.city, estimates, np.array(rows, dtype=np.intp)
    stored = checkpoint.estimates.prediction[:, city.target_column(target)]
    figures = e.prediction, e.median, e.lower, e.upper, e.extrapolated, city.targets[target], stored
    columns = [values[chosen].tolist() for values in figures]
    return _LIST.validate_python(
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
        for row, prediction, median, lower, upper, extrapolated, observed, baseline in zip(
            rows, *columns, strict=True
        )
    )


def predict(
    checkpoint: Checkpoint, request: PredictRequest, estimates: Estimates | None = None
) -> Predictions:
    """The stored predictions, unless a scenario gives `estimates` in their place."""
    target = request.target
    estimates, rows = estimates or checkpoint.of_target(target), request.rows(checkpoint.city)
    distinct = np.array(sorted(set(rows)), dtype=np.intp)
    return Predictions(
        target=target,
        predictions=listed(checkpoint, target, estimates, rows),
        total=total(checkpoint, target, estimates, distinct),
    )


def outliers(checkpoint: Checkpoint, target: str) -> Predictions:
    """The regions whose observed value lies outside its interval, furthest first."""
    stored = checkpoint.of_target(target)
    observed = checkpoint.city.targets[target]
    gap = np.maximum(stored.lower - observed, observed - stored.upper)
    rows = sorted(np.flatnonzero(gap > 0).tolist(), key=lambda row: -gap[row])
    return Predictions(target=target, predictions=listed(checkpoint, target, stored, rows))
