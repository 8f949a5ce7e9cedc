"""The sum of a target over regions, with an interval that allows for shared errors."""

from collections.abc import Iterable
from math import isnan

import numpy as np

from ..arrays import Floats, picked
from ..data.estimates import Estimates
from ..schemas.prediction import Total
from ..storage.checkpoint import Checkpoint

_ENDS = np.array([0.05, 0.95])


def total(
    checkpoint: Checkpoint, target: str, estimates: Estimates, rows: Iterable[int]
) -> Total | None:
    """Each row counts once."""
    city, distinct = checkpoint.city, sorted(set(rows))
    if not city.kind(target).adds_up:
        return None
    figures = estimates.prediction, city.targets[target], estimates.lower, estimates.upper
    if len(distinct) == 1:
        ((expected, observed, lower, upper),) = picked(figures, distinct)
    else:
        chosen = np.array(distinct, dtype=np.intp)
        expected, observed, lower, upper = (x[chosen].sum() for x in figures)
    if len(distinct) > 1:
        shared = estimates.deviation[chosen] @ checkpoint.error_directions[target][chosen]
        ends = interval_of_sum(expected, np.linalg.norm(shared), signed=lower < 0)
        # Or a sum of rare events would never be allowed to be zero.
        ends = ends.round() if target in city.whole_numbers else ends
        lower, upper = ends.clip(
            *np.multiply(city.kind(target).range or [-np.inf, np.inf], len(chosen))
        )
    return Total(
        prediction=expected,
        lower=min(lower, expected),
        upper=max(upper, expected),
        observed=None if isnan(observed) else observed,
    )


def interval_of_sum(mean: float, deviation: float | np.floating, signed: bool) -> Floats:
    """The 90% interval of a gamma distribution with these moments or, if signed, a normal one."""
    from scipy.special import gammaincinv, ndtri

    if signed or deviation <= 1e-6 * mean:
        return np.asarray(mean + deviation * ndtri(_ENDS))
    shape = (mean / deviation) ** 2
    return np.asarray(mean * gammaincinv(shape, _ENDS) / shape if shape else [0, 1.645 * deviation])
