"""The mean Poisson deviance, by which forecasts are scored."""

import numpy as np

from ..arrays import Array

_FLOOR = 0.01
"""Under every forecast, or a plain method's zero would make the deviance infinite."""


def deviance(y: Array, mean: Array, floor: float = _FLOOR) -> float:
    mean = np.maximum(mean, floor)
    return float(2 * np.mean(y * np.log(np.maximum(y, 1e-12) / mean) - y + mean))


def floor_for(y: Array) -> float:
    """It is lower for counts so sparse that the usual floor would hide their forecasts."""
    return min(_FLOOR, float(y.mean()) / 2) or _FLOOR
