"""How far counts move from one window to another when nothing has happened."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats

_OUTLIER = 25
"""A squared residual counts for at most this, since the past holds real changes too."""
_MOST_CORRELATION = 0.6
"""Of the city's noise, a month apart. A swing that lasts longer than this implies is a change."""
_ENOUGH_EVENTS, _ENOUGH_RESIDUALS = 4, 100


@dataclass(frozen=True, eq=False)
class Comparison:
    """Each region's counts [..., N] in a window of `length` periods, and in earlier ones."""

    recent: Floats
    earlier: Floats
    length: int

    @classmethod
    def of(cls, sums: Floats, length: int, decay: float = 0) -> "Comparison":
        """From `sums` [..., windows, N], the latest first. Each counts `decay` times the last.

        The weighted sum is scaled to vary as a plain count of its size would.
        """
        earlier = sums[..., 1:, :]
        weights, totals = decay ** np.arange(earlier.shape[-2]), earlier.sum(-1)
        scale = totals @ weights / (totals @ weights**2).clip(1e-300)
        return cls(sums[..., 0, :], scale[..., None] * (weights @ earlier), length)

    @property
    def events(self) -> Floats:
        return self.recent + self.earlier

    @property
    def city_share(self) -> Floats:
        """[..., 1], the recent window's part of the events."""
        return _ratio(self.recent.sum(-1, keepdims=True), self.events.sum(-1, keepdims=True))

    @property
    def level(self) -> Floats:
        """A region's events in one period."""
        return self.events * self.city_share / self.length

    def surprise(self) -> float:
        """The Poisson deviance of the recent counts, had each region kept its share."""
        from scipy.special import kl_div

        shares = self.earlier + 0.5
        expected = shares * self.recent.sum(-1, keepdims=True) / shares.sum(-1, keepdims=True)
        return float(2 * kl_div(self.recent, expected).sum())


@dataclass(frozen=True, eq=False)
class Variance:
    value: Floats
    freedom: Floats
    """The degrees of freedom of that estimate."""

    def __add__(self, other: "Variance") -> "Variance":
        """By Satterthwaite's approximation."""
        value = self.value + other.value
        doubt = self.value**2 / self.freedom + other.value**2 / other.freedom
        return Variance(value, _ratio(value**2, doubt).clip(1))

    def times(self, factor: Floats) -> "Variance":
        return Variance(self.value * factor, self.freedom)


def dispersion(past: Comparison, level: Floats) -> Variance:
    """[N], the variance of a comparison as a multiple of Poisson's, at each region's `level`.

    `past` [origins, N] makes the same comparison at earlier dates, so its residuals hold whatever
    serial correlation does to a whole window. A curve in the level is fitted to their squares.
    Each region's own then moderate it, as far as their kurtosis shows that regions differ, with
    an inverse chi-squared prior.
    """
    events, share = past.events, past.city_share
    # A region that is much of the city pulls the city's share towards its own.
    poisson = events * share * (1 - share) * (1 - _ratio(events, events.sum(-1, keepdims=True)))
    used = (poisson > 0) & (events > 1)
    # Two or three events cannot show how large a clump can be.
    if (used & (events >= _ENOUGH_EVENTS)).sum() >= _ENOUGH_RESIDUALS:
        used &= events >= _ENOUGH_EVENTS
    if not used.any():
        return Variance(np.ones(len(level)), np.full(len(level), np.inf))
    squares = (past.recent - share * events)[used] ** 2 / poisson[used]
    basis = _powers(past.level[used])
    curve = _fit_curve(basis, squares)
    left = (squares / (1 + basis @ curve)).clip(max=_OUTLIER)
    kurtosis = np.mean(left**2) / max(left.mean(), 1) ** 2 - 3
    prior = 4 + 6 / max(kurtosis, 1e-3)
    regions = np.nonzero(used)[1]
    freedom = prior + np.bincount(regions, minlength=len(level))
    own = (prior - 2 + np.bincount(regions, left, len(level))) / freedom
    value = (own * (1 + _powers(level) @ curve)).clip(1)
    # Successive comparisons share a window, and the curve has parameters: hence the half.
    return Variance(value, 1 / (1 / freedom + 2 / len(squares)))


def _powers(level: Floats) -> Floats:
    """Clumps of events add a constant to the dispersion, and a wavering rate adds the level."""
    return np.asarray(level[:, None] ** np.array([0, 0.5, 1]))


def _fit_curve(basis: Floats, squares: Floats) -> Floats:
    """Coefficients, none negative, for `1 + basis @ curve`, by reweighted least squares."""
    from scipy.optimize import nnls

    fitted = np.full(len(squares), max(squares.mean(), 1))
    for _ in range(6):
        excess = np.minimum(squares, _OUTLIER * fitted) - 1
        curve = nnls(basis / fitted[:, None], excess / fitted)[0]
        fitted = 1 + basis @ curve
    return np.asarray(curve)


def city_variance(totals: Floats, days: Floats, length: int, lag: int) -> Variance:
    """Of the log of the city's change, from its `totals` [P]. Weather moves every region at once.

    Each period's change over `lag` periods is taken as first-order autoregressive, about one mean
    in the recent window and another before it. The variance comes from successive differences,
    which a lasting rise hardly touches.
    """
    if len(totals) - lag < 5:
        return Variance(np.zeros(()), np.ones(()))
    daily = totals / days
    now, then = daily[lag:], daily[:-lag]
    parts = [p for p in np.split(np.arange(len(now)), [-length]) if len(p)]
    # Not logarithms, since a quiet period has none.
    changes = [_ratio((now - then)[p], (now + then)[p].mean() / 2) for p in parts]
    steps = np.concatenate([np.diff(change) for change in changes])
    half_step = np.mean(steps**2) / 2
    spread = sum(len(change) * change.var() for change in changes) / len(steps)
    correlation = 1 - _ratio(half_step, spread)
    correlation += len(parts) * 2 * correlation / len(steps)  # Removing a mean biases it down.
    most = _MOST_CORRELATION ** (days.mean() / 30)
    correlation = np.clip(correlation, 0, most)
    lags = np.arange(1, length)
    inflation = 1 + 2 * ((1 - lags / length) * correlation**lags).sum()
    freedom = len(steps) / (1.5 if correlation == most or length < 3 else 4)
    variance = half_step / (1 - correlation) * inflation / length
    return Variance(np.asarray(variance), np.asarray(max(freedom, 2)))


def _ratio(above: Floats | float, below: Floats | float) -> Floats:
    """Zero where there is nothing to divide by."""
    return np.asarray(above / np.where(np.asarray(below) > 0, below, np.inf))
