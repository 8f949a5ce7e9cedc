"""Which periods of a file of events are whole, and so make its history."""

from dataclasses import dataclass
from datetime import date

import numpy as np
from scipy.special import pdtr, stdtrit, xlogy

from eupas.model.arrays import Array, Floats, Ints
from eupas.model.data.history import Period, first_days, period_numbers
from eupas.model.errors import EupasError

_PER_YEAR: dict[Period, int] = {"day": 364, "week": 52, "month": 12, "quarter": 4, "year": 1}
"""364 days keep the day of the week."""

_STRAY = 0.2
"""Periods at an end with under this share of the rate beside them are not part of the series."""
_THIN, _THIN_IF_LATE = 0.6, 0.85
"""A last period with under this share of what its season leads one to expect may be incomplete.
The second holds for a file which shows that its reports come late."""
_CHANCE = 1e-4
_MISSED = 7
"""Days that should hold so many events hold none by chance once in a thousand times."""
_RECENT = 400
"""Days or periods that show what is usual at an end."""


@dataclass(frozen=True)
class Span:
    first: int
    last: int
    notes: list[str]

    def __len__(self) -> int:
        return max(0, self.last - self.first + 1)


def whole_periods(start: date, end: date, period: Period) -> Span:
    """Those within a range of days, ends included."""
    before, after = period_numbers(np.add(np.array([start, end], "datetime64[D]"), [-1, 1]), period)
    return Span(int(before) + 1, int(after) - 1, [])


def find_span(
    days: Array, events: Array, period: Period, start: date | None, end: date | None
) -> Span:
    """`days` are those that have events, in order. A `start` or `end` is taken as complete."""
    unit = _unit(days, period)
    numbers = period_numbers(days, period)
    stated = whole_periods(start or days[0].item(), end or days[-1].item(), period)
    first, last = stated.first if start else numbers[0], stated.last if end else numbers[-1]
    notes: list[str] = []

    def counts() -> Array:
        kept = (numbers >= first) & (numbers <= last)
        return np.bincount(numbers[kept] - first, events[kept], max(0, last - first + 1))

    def leave_out(low: int, high: int, reason: str) -> None:
        if total := events[(numbers >= low) & (numbers <= high)].sum():
            span = describe(low, high, period)
            notes.append(f"Left out of the history: {span} ({total:,.0f} events), {reason}.")

    # The end is judged as the start is, with time reversed.
    lags = [_PER_YEAR[period], *([7] if period == "day" else [])]
    for _ in range(2):  # Strays at one end can hide those at the other.
        first += 0 if start else _strays(counts(), lags)
        last -= 0 if end else _strays(counts()[::-1], lags)
    partly = f"as `where` keeps only part of that {period}"
    leave_out(numbers[0], first - 1, partly if start else "as stray early dates")
    leave_out(last + 1, numbers[-1], partly if end else "as stray or incomplete last dates")

    kept = (numbers >= first) & (numbers <= last)
    opens, closes = first_days(np.array([first, last + 1]), period)
    units = period_numbers(days[kept], unit)
    since = (first_days(units, unit) - opens).astype(int)
    until = (closes - first_days(units + 1, unit)).astype(int)
    late = _has_trail(numbers, events, first) and _fades(until, events[kept])
    if not start and _starts_late(since, events[kept], unit):
        leave_out(first, first, f"as the dates start partway through that {period}")
        first += 1
    if not end and _starts_late(until[::-1], events[kept][::-1], unit):
        leave_out(last, last, f"as the dates stop partway through that {period}")
        last, late = last - 1, False
    if not end:
        lengths = np.diff(first_days(np.arange(first, last + 2), period)).astype(int)
        if thin := _thin(counts(), lengths, period, late):
            reason = "as too few to be complete. If they are, give `where` a range that holds them"
            leave_out(last - thin + 1, last, reason)
            last -= thin
    if end and last > numbers[-1]:
        empty = describe(numbers[-1] + 1, last, period)
        notes.append(f"No event is dated {empty}, which `where` takes as complete.")
    return Span(int(first), int(last), notes)


def describe(first: int, last: int, period: Period) -> str:
    start, after = first_days(np.array([first, last + 1]), period)
    ends = (
        day.astype(f"datetime64[{'M' if period == 'month' else 'D'}]") for day in (start, after - 1)
    )
    return " to ".join(dict.fromkeys(map(str, ends)))


def _unit(days: Array, period: Period) -> Period:
    """What each date stands for. Figures for a month or more are dated at an end of a month."""
    if len(days) < 3 or all(
        (first_days(period_numbers(d, "month"), "month") != d).any() for d in (days, days + 1)
    ):
        return "day"
    apart = np.gcd.reduce(np.diff(period_numbers(days, "month")))
    unit: Period = "year" if apart % 12 == 0 else "quarter" if apart % 3 == 0 else "month"
    if _PER_YEAR[unit] < _PER_YEAR[period]:
        raise EupasError(
            f"The dates in `time` give only the {unit}, so they cannot be counted by {period}. "
            f'Write `period = "{unit}"` at the top of the file.'
        )
    return unit


def _strays(counts: Floats, lags: list[int]) -> int:
    """How many periods at the start come before the series."""
    cut = 0
    while step := _lone_dates(counts[cut:], lags[0]) or _trickle(counts[cut:], lags):
        cut += step
    return cut


def _lone_dates(counts: Floats, year: int) -> int:
    """A few periods that years of nothing part from the rest, however many events they hold."""
    active = np.flatnonzero(counts)
    if len(gaps := np.diff(active)) < 3:
        return 0
    far = np.flatnonzero(gaps[: len(active) // 4] > max(2 * year, 20 * np.median(gaps)))
    return int(active[far[-1] + 1]) if len(far) else 0


def _trickle(counts: Floats, lags: list[int]) -> int:
    """The likeliest step up in a Poisson rate, if it is steep and no season or growth."""
    if len(counts) < 2:
        return 0
    total, lengths = counts.sum(), np.arange(1, len(counts))
    before = np.cumsum(counts)[:-1]
    rates, later = before / lengths, (total - before) / lengths[::-1]
    gains = xlogy(before, rates) + xlogy(total - before, later)
    # In steady growth, the period before any cut is not far below those after it.
    sudden = (counts - 2 * np.sqrt(counts))[:-1] < _STRAY * np.convolve(counts, np.ones(3) / 3)[3:]
    steep = np.flatnonzero((rates < _STRAY * later) & sudden)
    if not len(steep):
        return 0
    cut = int(steep[gains[steep].argmax()]) + 1
    near = min(cut, lags[0])
    found = counts[cut - near : cut].sum()
    usual = [near * counts[cut : cut + max(3, lags[0] // 4)].mean()]
    usual += [
        counts[cut - near + lag : cut + lag].sum()
        for lag in lags
        if cut <= lag <= len(counts) - cut
    ]
    return cut if found < _STRAY * min(usual) and pdtr(found, min(usual)) < _CHANCE else 0


def _has_trail(numbers: Ints, events: Floats, first: int) -> bool:
    """A file of the reports made since some day also holds a thinning trail of older events."""
    two_before, before, opening = (events[numbers == first + i].sum() for i in (-2, -1, 0))
    return bool(5 <= two_before < before < _STRAY * opening)


def _fades(days_to_end: Ints, events: Floats) -> bool:
    """Reports that are still to come are missed most on the last days."""
    found, usual = events[days_to_end < 3].sum(), events[days_to_end < 28].sum() * 3 / 28
    return bool(found < _THIN_IF_LATE * usual and pdtr(found, usual) < 0.02)


def _starts_late(days: Ints, events: Floats, unit: Period) -> bool:
    """Whether the quiet days from day 0 are more than chance or the file's own gaps explain."""
    days, events = days[:_RECENT], events[:_RECENT]
    if len(days) < 2:
        return False
    if unit != "day":
        skipped = days[0] > 0.9 * np.diff(days).min()
        return bool(skipped and days[0] * events.sum() / (days[-1] + 1) > _MISSED)
    busy = days[events > 0.05 * np.median(events)]
    # Weekends leave gaps as well, and so does dating all on the 15th. One outage proves nothing.
    usual = np.sort(np.diff(busy) - 1)[-2:].min(initial=busy[-1])
    rate = events.sum() / (days[-1] - days[0] + 1)
    return bool(busy[0] > 1.15 * usual and rate * busy[0] > _MISSED)


def _thin(counts: Floats, lengths: Ints, period: Period, late: bool) -> int:
    """How many periods at the end hold too few events to be complete."""
    year, n = _PER_YEAR[period], len(counts)
    if n < 4:
        return 0
    cycle = 7 if period == "day" and n <= year else year
    rates, times = counts / lengths, np.arange(max(1, n - _RECENT), n)
    expected = np.array([_expected(rates, int(t), cycle) for t in times]) * lengths[times]
    ratios = (counts[times] + 1) / (expected + 1)
    doubted = min(max(1, year // 4), n // 3)
    earlier = ratios[:-doubted]
    low = (ratios < 0.9) & (pdtr(counts[times], expected) < _CHANCE)
    # Storms and holidays make some periods thin, and a short series shows little of how thin.
    scatter = np.sqrt(np.mean(np.log(earlier) ** 2))
    unusual = np.log(ratios[-1]) < stdtrit(len(earlier), _CHANCE) * scatter
    collapsed = rates[-1] < 0.5 * rates[:-doubted][-max(3, year) :].min()
    if ratios[-1] < min(_THIN, 0.8 * earlier.min()) and (unusual or collapsed):
        low &= ratios < np.quantile(earlier, 0.1)
    elif (
        late
        and period == "month"
        and n > 3 * year
        and low[-2]
        and rates[-1] < rates[n - 1 - year :: -year].min()
    ):
        low[-1] &= ratios[-1] < min(_THIN_IF_LATE, np.quantile(earlier, 0.03))
        doubted = min(doubted, 2)  # As long as the trail that showed it.
    else:
        return 0
    return int(np.cumprod(low[::-1][:doubted]).sum())


def _expected(rates: Floats, t: int, cycle: int) -> float:
    """The last cycle's level, times the share that this point of earlier cycles had."""
    if t < cycle or cycle == 1:
        return float(rates[max(0, t - 3) : t].mean())
    shares = [
        rates[same] / level
        for same in range(t - cycle, -1, -cycle)[:10]
        if (level := rates[max(0, same - cycle) :][:cycle].sum())
    ]
    return float(rates[t - cycle : t].sum() * np.median(shares)) if shares else 0.0
