"""The stored predictions, as answers. Nothing here loads torch."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import isnan

import numpy as np
from pydantic import TypeAdapter

from ..arrays import Floats
from ..data.city import City
from ..schemas.prediction import Prediction, Predictions, PredictRequest
from ..storage.checkpoint import Checkpoint

_LIST = TypeAdapter(list[Prediction])
"""Validating a whole list in one call is quicker than building its items one by one."""


@dataclass(frozen=True)
class Estimates:
    """One target's figures, [N] each."""

    prediction: Floats
    lower: Floats
    upper: Floats
    observed: Floats
    baseline: Floats

    @classmethod
    def stored(cls, checkpoint: Checkpoint, target: str) -> "Estimates":
        column = checkpoint.city.target_column(target)
        prediction, lower, upper = (
            values[:, column].astype(np.float64, copy=False)
            for values in (checkpoint.prediction, checkpoint.lower, checkpoint.upper)
        )
        return cls(prediction, lower, upper, checkpoint.city.targets[target], prediction)

    def listed(self, city: City, rows: Iterable[int]) -> list[Prediction]:
        chosen = list(rows)
        figures = self.prediction, self.lower, self.upper, self.observed, self.baseline
        columns = [values[chosen].tolist() for values in figures]
        return _LIST.validate_python(
            {
                "region_id": city.ids[row],
                "prediction": prediction,
                "lower": lower,
                "upper": upper,
                "observed": None if isnan(observed) else observed,
                "baseline": baseline,
                "change": prediction - baseline,
            }
            for row, prediction, lower, upper, observed, baseline in zip(
                chosen, *columns, strict=True
            )
        )


def predict(checkpoint: Checkpoint, request: PredictRequest) -> Predictions:
    """The predictions on the city's own counts. `scenario.simulate` answers a scenario."""
    city = checkpoint.city
    listed = Estimates.stored(checkpoint, request.target).listed(city, request.rows(city))
    return Predictions(target=request.target, predictions=listed)


def outliers(checkpoint: Checkpoint, target: str) -> Predictions:
    """The regions whose observed value lies outside its interval, furthest first."""
    stored = Estimates.stored(checkpoint, target)
    gap = np.maximum(stored.lower - stored.observed, stored.observed - stored.upper)
    rows = sorted(np.flatnonzero(gap > 0).tolist(), key=lambda row: -gap[row])
    return Predictions(target=target, predictions=stored.listed(checkpoint.city, rows))
