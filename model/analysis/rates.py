"""Raw rates, and rates smoothed by empirical Bayes (Marshall, 1991).

That alone keeps a park's three residents from topping the list only if the park has few events.
With hundreds, it is sure of an absurd rate, since it takes the denominator for the people at risk.
So a count is also discounted where the denominator is too small to account for it.
"""

import numpy as np

from ..arrays import Floats
from ..data.city import City
from ..errors import EupasError
from ..schemas.columns import as_rows
from ..schemas.rates import Rate, Rates, RatesRequest
from ..schemas.trends import Span
from ..storage.checkpoint import Checkpoint

_SCALE, _DAYS_IN_A_YEAR = 1_000, 365.25
_TAIL = 0.05
_PRIOR_DOUBT = 8
"""With so many equal regions, its variance is doubled. That keeps coverage in simulated cities."""
_IMPLAUSIBLE = 0.02
"""The share of cities in which some small region would have so many events by chance."""


def rates(checkpoint: Checkpoint, request: RatesRequest) -> Rates:
    city = checkpoint.city
    request.check(city)
    (counts, span), sizes = _counts(city, request), city.attributes[request.per]
    known = ~np.isnan(counts) & (sizes >= 0)
    used = known & (sizes > 0)
    if not used.any():
        raise EupasError(
            f"Attribute {request.per!r} is not above zero in any region where {request.target!r} "
            "is known. Choose another for `per`."
        )
    scale = _SCALE * (_DAYS_IN_A_YEAR / ((span.end - span.start).days + 1) if span else 1)
    y, n = counts[used].clip(0), sizes[used]
    least = _least_denominator(y, n)
    columns = {"count": counts, "denominator": sizes, "small_denominator": used & (sizes < least)}
    for name, values in (_raw(y, n) | _smoothed(y, n, least)).items():
        columns[name] = np.full(len(city), np.nan)
        columns[name][used] = scale * values
    return Rates(
        target=request.target,
        per=request.per,
        unit=f"{request.target} per {_SCALE:,} {request.per}"
        + (" per year" if span else ", over the whole time that its records cover"),
        span=span,
        city_rate=scale * counts[known].sum() / n.sum(),
        least_denominator=least,
        regions=[
            Rate(region_id=region_id, **row)
            for region_id, row in zip(city.ids, as_rows(columns), strict=True)
        ],
    )


def _counts(city: City, request: RatesRequest) -> tuple[Floats, Span | None]:
    """A history's sum, if there is one: the target's own may hold events of any date."""
    values, history = city.targets[request.target], city.histories.get(request.target)
    if history is None:
        return values, None
    length = request.window or len(history)
    sums = history.counts @ (np.arange(len(history)) >= len(history) - length)
    return np.where(np.isnan(values), np.nan, sums), Span.of(history, length)


def _raw(y: Floats, n: Floats) -> dict[str, Floats]:
    from scipy.special import gammaincinv

    lower, upper = np.where(y > 0, gammaincinv(y, _TAIL), 0), gammaincinv(y + 1, 1 - _TAIL)
    return {"raw": y / n, "raw_lower": lower / n, "raw_upper": upper / n}


def _smoothed(y: Floats, n: Floats, least: float) -> dict[str, Floats]:
    """The mean and interval of each gamma posterior."""
    from scipy.special import gammaincinv

    large = n >= least
    shape, rate = _prior(y[large], n[large])
    # The denominator's relative error is taken as least / n - 1. However many events there are,
    # they then tell no more than a count with that relative error would.
    weight = 1 / (1 + y * (least / n - 1).clip(0, 1e9) ** 2)
    y, n, regions = weight * y, weight * n, n[large].sum() ** 2 / (n[large] ** 2).sum()
    mean = (shape + y) / (rate + n)
    # The prior is itself an estimate, so the intervals come from a wider one.
    trust = regions / (regions + _PRIOR_DOUBT)
    lower, upper = (
        gammaincinv(trust * shape + y, tail) / (trust * rate + n) for tail in (_TAIL, 1 - _TAIL)
    )
    return {"smoothed": mean, "lower": np.minimum(lower, mean), "upper": np.maximum(upper, mean)}


def _prior(y: Floats, n: Floats) -> tuple[float, float]:
    """The shape and rate of a gamma distribution with the moments of the regions' true rates."""
    mean = max(y.sum(), 0.5) / n.sum()
    noise = mean / n.mean()
    variance = np.average((y / n - mean) ** 2, weights=n) - noise
    # An estimate within its own error of zero would claim that every region has the same rate.
    variance = max(variance, 1.5 * noise * np.sqrt(2 / len(y)))
    return mean**2 / variance, mean / variance


def _least_denominator(y: Floats, n: Floats) -> float:
    """Well above every small region with more events than the larger ones' rates could give it.

    Small is under a third of a typical region, which is also the most that this returns.
    """
    from scipy.special import betainc

    ordered = np.sort(n)
    # Slivers can be most of a grid's cells, so those that hold the last 1% are left out.
    most = np.median(ordered[ordered.cumsum() >= 0.01 * n.sum()]) / 3
    small = n < most
    shape, rate = _prior(y[~small], n[~small])
    y, n = y[small], n[small]
    chance = betainc(y, shape, n / (n + rate))  # Of a negative binomial count of y or more.
    return float(min(4 * n[(y > 0) & (chance * len(y) < _IMPLAUSIBLE)].max(initial=0), most))
