"""The histories of a section's targets, which share one span."""

from collections.abc import Mapping
from datetime import date

import numpy as np

from eupas.model.data.history import History, Period, first_days, period_numbers
from eupas.model.errors import EupasError

from ..limits import check_history
from ..parsing.text import bare
from ..span import describe, find_span, whole_periods
from ..spec import TargetSpec
from ..sums.events import FIRST_DAY, LAST_DAY, EventCounts, Events
from ..tally import Tally
from .zones import Sharing


def check_stated_span(spec: TargetSpec, period: Period, regions: int) -> None:
    """Refuses before any row is read."""
    start, end = _stated_range(spec)
    if start and end:
        check_history(regions, len(whole_periods(start, end, period)), period)


def histories(
    spec: TargetSpec,
    period: Period,
    counts: EventCounts,
    events: Mapping[str, Events],
    sharing: Sharing,
    tally: Tally,
) -> dict[str, History]:
    origin, days = np.array(FIRST_DAY, "datetime64[D]"), np.flatnonzero(counts.daily)
    if not len(days):
        raise EupasError("No row that was placed has a date. Check the column in `time`.")
    span = find_span(origin + days, counts.daily[days], period, *_stated_range(spec))
    if not span:
        raise EupasError(
            f"The dates run from {origin + days[0]} to {origin + days[-1]}, and cover no whole "
            f"{period}. Choose a shorter `period`, state their range in `where`, or drop `time`."
        )
    check_history(len(sharing.regions), len(span), period)
    periods = f"{len(span):,} {period}{'s' * (len(span) > 1)}"
    tally.notes += [
        f"History of {periods}, {describe(span.first, span.last, period)}.",
        *span.notes,
    ]
    if counts.undated:
        tally.notes.append(f"{counts.undated:,} events have no date, and are only in the total.")
    start = first_days(np.array(span.first), period).item()
    first = span.first - int(period_numbers(origin, period))
    return {
        label: History(period, start, sharing.counts(found.by_period[:, first : first + len(span)]))
        for label, found in events.items()
    }


def _stated_range(spec: TargetSpec) -> tuple[date | None, date | None]:
    """Of a `where` on the column of dates. Numbers there are taken only if they are years."""

    def day(bound: float | date | None, month: int, day: int) -> date | None:
        if isinstance(bound, date):
            return min(max(bound, FIRST_DAY), LAST_DAY)
        is_year = bound and FIRST_DAY.year <= bound <= LAST_DAY.year
        return date(int(bound), month, day) if bound and is_year else None

    for column, condition in spec.where.items():
        if spec.time and bare(column) == bare(spec.time.column):
            return day(condition.start, 1, 1), day(condition.end, 12, 31)
    return None, None
