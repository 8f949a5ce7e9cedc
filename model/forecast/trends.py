"""Which regions really rose or fell.

Given a region's events in two windows, their split is binomial if nothing changed, however few
they are. Counts are first divided by their dispersion, which the history shows.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ..arrays import Array, Floats
from ..data.city import City
from ..schemas.columns import as_rows
from ..schemas.trends import Change, RegionTrend, Span, Trends, TrendsRequest
from ..storage.checkpoint import Checkpoint
from .discoveries import FALSE_DISCOVERY_RATE, discoveries
from .hot_spots import hot_spots
from .noise import Comparison, Variance, city_variance, dispersion
from .windows import Window, window_sums

_TAIL = 0.05
"""Beyond each end of an interval."""
_EARLIER_WINDOWS, _DECAYS = 5, (0.0, 0.25, 0.5, 0.75)
_PLAIN_WEIGHT = 0.1
_LEAST_EVENTS = 6
"""Fewer cannot give a discovery, and as tests they would only raise the bar for the others."""
_NOTE = "A change in what is recorded may be a change in reporting or policing."


@dataclass(frozen=True, eq=False)
class TrendTable:
    window: Window
    city: dict[str, Array]
    """[1] for each field of `Change`."""
    regions: dict[str, Array]
    """[N] for each field of `RegionTrend` but the id. A null is not finite."""


def trends(checkpoint: Checkpoint, request: TrendsRequest) -> Trends:
    city, history = checkpoint.city, checkpoint.city.history(request.target)
    table = trend_table(city, request.target, request.window)
    window = table.window
    rows = zip(city.ids, as_rows(table.regions), strict=True)
    return Trends(
        target=request.target,
        period=history.period,
        window=window.length,
        recent=Span.of(history, window.length),
        before=Span.of(history, window.length, window.lag),
        same_season=window.same_season,
        city=Change(**next(as_rows(table.city))),
        regions=[RegionTrend(region_id=region_id, **row) for region_id, row in rows],
        note=_NOTE,
    )


def trend_table(city: City, target: str, length: int | None = None) -> TrendTable:
    history, known = city.history(target), ~np.isnan(city.targets[target])
    window = Window.of(history, length)
    counts = history.counts if known.all() else history.counts[np.flatnonzero(known)]
    whole, regions = _changes(counts, np.diff(history.starts(1)).astype(float), window)
    for name, values in regions.items():
        regions[name] = np.full(len(city), np.nan if values.dtype == float else "none")
        regions[name][known] = values
    spots = hot_spots(city, regions["recent"])
    return TrendTable(window, whole, regions | {"hot_spot": spots.hot, "hot_spot_z": spots.z})


@dataclass(frozen=True, eq=False)
class _Test:
    """Whether `recent / earlier` differs from `ratio`, by Clopper and Pearson's exact method."""

    counts: Comparison
    ratio: float
    dispersion: Variance

    def shared(self, variance: Variance) -> "_Test":
        """With this much more variance in the log of every region's change."""
        per_unit = self.counts.events * self.ratio / (1 + self.ratio) ** 2
        return _Test(self.counts, self.ratio, self.dispersion + variance.times(per_unit))

    @property
    def sign(self) -> Floats:
        return np.sign(self.counts.recent - self.ratio * self.counts.earlier)

    def p_value(self) -> Floats:
        from scipy.special import betainc, ndtri, stdtr

        (a, b), share = self._independent(), self.ratio / (1 + self.ratio)
        tail = np.minimum(betainc(a, b + 1, share), betainc(b, a + 1, 1 - share))
        z = -ndtri(tail.clip(1e-300, 0.5))
        # A wavering rate is more skewed than a count, and nearer to normal in its logarithm.
        log_change = np.log((a + 1e-9) / (b + 1e-9) / max(self.ratio, 1e-9))
        excess = (z - abs(log_change) * np.sqrt((a + b) * share * (1 - share))).clip(0)
        z -= excess * (1 - 1 / self.dispersion.value)
        return np.asarray(2 * stdtr(self.dispersion.freedom, -z))

    def change(self) -> dict[str, Array]:
        from scipy.special import betaincinv, ndtr, stdtrit

        (a, b), tail = self._independent(), ndtr(stdtrit(self.dispersion.freedom, _TAIL))
        low, high = (np.where(x > 0, betaincinv(x, y + 1, tail), 0) for x, y in ((a, b), (b, a)))
        with np.errstate(all="ignore"):
            odds = {"change": a / b, "lower": low / (1 - low), "upper": (1 - high) / high}
            return {name: values / self.ratio - 1 for name, values in odds.items()}

    def _independent(self) -> tuple[Floats, Floats]:
        """The numbers of independent events that would tell as much."""
        value = self.dispersion.value
        return self.counts.recent / value, self.counts.earlier / value


def _changes(counts: csr_array, days: Floats, window: Window) -> tuple[dict[str, Array], ...]:
    """The city's figures, and the regions'."""
    length, lag = window.length, window.lag
    ends = len(days) - lag * np.arange(1 + _EARLIER_WINDOWS)
    recorded = window_sums(counts, ends, length)
    sums = recorded.clip(0)  # More reports may be withdrawn in a window than are made.
    past, past_length = _past_sums(counts, window)
    decay = min(_DECAYS, key=lambda d: Comparison.of(past, past_length, d).surprise())
    plain, pooled = (Comparison.of(sums, length, d) for d in (0, decay))
    plain_noise, pooled_noise = (
        dispersion(Comparison.of(past, past_length, d), now.level)
        for d, now in ((0, plain), (decay, pooled))
    )

    longer = days[-length:].sum() / days[-lag - length : -lag].sum()
    total = Comparison.of(sums.sum(1, keepdims=True), length)
    events = max(total.events.item(), 1e-9)
    # The variance of the log of the city's change, were regions independent, and as it is.
    apart = max(float(plain_noise.value @ plain.events) / events, 1)
    found = city_variance(counts.sum(axis=0).clip(0), days, length, lag)
    shared = Variance((found.value - 4 * apart / events).clip(0), found.freedom)
    own = Variance(np.asarray(apart), plain_noise.freedom.max())
    whole = _Test(total, longer, own).shared(shared)

    def tests(recent: float) -> tuple[_Test, _Test]:
        """Against keeping a share of a city that has `recent` events."""
        return (
            _Test(plain, recent / max(plain.earlier.sum(), 1e-9), plain_noise),
            _Test(pooled, recent / max(pooled.earlier.sum(), 1e-9), pooled_noise),
        )

    relative, relative_pooled = tests(total.recent.item())
    absolute = _Test(plain, longer, plain_noise).shared(shared)
    absolute_pooled = tests(longer * total.earlier.item())[1].shared(shared)
    p_value, trend = _judge(absolute, absolute_pooled if decay else None)
    relative_trend = _judge(relative, relative_pooled if decay else None)[1]
    city_p = whole.p_value()
    city_trend = _directions(whole.sign, (city_p <= FALSE_DISCOVERY_RATE) & window.same_season)
    if not window.same_season:
        trend = np.where(trend == relative_trend, trend, "none")
    return (
        _figures(recorded.sum(1, keepdims=True), whole, city_p, city_trend),
        _figures(recorded, absolute, p_value, trend)
        | {f"relative_{name}": values for name, values in relative.change().items()}
        | {"relative_trend": relative_trend},
    )


def _past_sums(counts: csr_array, window: Window) -> tuple[Floats, int]:
    """[origins, windows, N] for comparisons that show the noise, and their length.

    They are the window's own at earlier dates. A history with no room for one gives the halves of
    each window, or successive windows before the recent one.
    """
    (regions, periods), length, lag = counts.shape, window.length, window.lag
    origins = np.arange(periods - length, lag + length - 1, -length)
    if len(origins):
        back = lag * np.arange(1 + _EARLIER_WINDOWS)
    else:
        earlier = periods - length
        length = max(min(length, earlier // 2), 1)
        origins, back = np.arange(earlier, 2 * length - 1, -length), np.array([0, length])
        if 2 * length <= window.length or not len(origins):
            origins = np.append(origins, periods)
    origins = origins[: np.clip(20_000 // regions, 6, 60)]
    return window_sums(counts, origins[:, None] - back, length).clip(0), length


def _judge(plain: _Test, pooled: _Test | None) -> tuple[Floats, Array]:
    """Each region's p-value and direction.

    More years tell more exactly where a region stood. But it may have moved long ago, so they
    count only where the plain comparison's interval shows the same change, and a plain change that
    is clear enough stands without them (a weighted Bonferroni rule).
    """
    p_value = plain.p_value()
    if pooled:
        agreed = (p_value < 2 * _TAIL) & (plain.sign == pooled.sign)
        with_years = np.where(agreed, pooled.p_value(), p_value.clip(2 * _TAIL))
        p_value = np.minimum(p_value / _PLAIN_WEIGHT, with_years / (1 - _PLAIN_WEIGHT)).clip(max=1)
    tested = np.where((pooled or plain).counts.events >= _LEAST_EVENTS, p_value, np.nan)
    return p_value, _directions(plain.sign, discoveries(tested))


def _directions(sign: Floats, real: Array) -> Array:
    return np.asarray(np.array(["none", "up", "down"])[(sign * real).astype(int)])


def _figures(recorded: Floats, test: _Test, p_value: Floats, trend: Array) -> dict[str, Array]:
    counts = {"recent": recorded[0], "before": recorded[1]}
    return counts | test.change() | {"p_value": p_value, "trend": trend}
