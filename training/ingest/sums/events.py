"""Events added up by region, label and period, each id once."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import pyarrow.compute as pc
from scipy.sparse import csr_array

from eupas.model.arrays import Array, Floats, Ints
from eupas.model.data.history import Period, period_numbers
from eupas.model.errors import EupasError

from ..spec import Time
from .firsts import FirstRows
from .hashes import hash_ids, id_text, mix
from .sparse import SparseSums
from .split import SLOTS, Split
from .sum import Placed

FIRST_DAY, LAST_DAY = date(1500, 1, 1), date(2499, 12, 31)
"""A date beyond these, such as 0001-01-01 or 9999-12-31, stands for none."""

_UNDATED = (LAST_DAY - FIRST_DAY).days + 1
"""In place of a day's or a period's number. It sorts last, so a dated row of an id is first."""


@dataclass(frozen=True, eq=False)
class Events:
    totals: Floats
    """[N]. NaN where a region has rows, but a count in none of them."""
    by_period: csr_array
    """[N, P], from the period that holds `FIRST_DAY`."""


class EventCounts:
    def __init__(
        self,
        regions: int,
        split: str | None = None,
        distinct: Sequence[str] = (),
        time: Time | None = None,
        period: Period = "month",
    ) -> None:
        self._regions, self._split, self._distinct = regions, Split(split), distinct
        self._time, self._period = time, period
        self.columns = [*self._split.columns, *distinct, *([time.column] if time else [])]
        self._sums = SparseSums(regions, SLOTS * (_UNDATED + 1))
        self._firsts, self._key_shape = FirstRows(), (SLOTS, _UNDATED + 1, regions)
        self._counted: dict[int, Array] = defaultdict(lambda: np.zeros(regions, dtype=bool))
        self._withheld: dict[int, Array] = defaultdict(lambda: np.zeros(regions, dtype=bool))
        self.daily = np.zeros(_UNDATED if time else 0)
        """Events on each day from `FIRST_DAY`. A row weighs at least one, whatever its count."""
        self.undated = self.without_id = self.repeats = self.varied_ids = 0

    def add(self, placed: Placed) -> None:
        withheld = self._split.slots(placed, placed.withheld >= 0)
        _mark(self._withheld, withheld, placed.withheld[placed.withheld >= 0])
        placed, slots = self._split.labelled(placed)
        days, regions, amounts = self._days(placed), placed.regions[0], placed.amounts
        if amounts is not None:
            _mark(self._counted, slots, regions)
        if not self._distinct:
            self._count(slots, days, regions, amounts)
            return
        ids = self._ids(placed)
        named, blank = ids != 0, ids == 0
        keys = np.ravel_multi_index((slots, days, regions), self._key_shape)
        # An id counts once in each target, as it would if `where` had picked that target's rows.
        ids = mix(ids ^ mix(slots.astype(np.uint64)))
        self._firsts.add(ids[named], keys[named], placed.filter(named).amounts)
        self._count(slots[blank], days[blank], regions[blank], placed.filter(blank).amounts)
        self.without_id += int(blank.sum())
        self.repeats += int(named.sum())

    def total(self) -> dict[str, Events]:
        """By label. It also completes `daily` and the numbers beside it."""
        for firsts in self._firsts.drain():
            slots, days, regions = np.unravel_index(firsts.keys, self._key_shape)
            self._count(slots, days, regions, firsts.amounts if len(firsts.amounts) else None)
            self.repeats -= len(firsts.ids)
            self.varied_ids += int(firsts.varied.sum())
        sums, events = self._sums.total(), {}
        for label, slot in self._split.labels().items():
            own = sums[:, slot * (_UNDATED + 1) : (slot + 1) * (_UNDATED + 1)]
            totals = np.where(self._withheld[slot] & ~self._counted[slot], np.nan, own.sum(axis=1))
            events[label] = Events(totals, own[:, :_UNDATED])
        return events

    def _count(self, slots: Ints, days: Ints, regions: Ints, amounts: Floats | None) -> None:
        periods = days.copy()
        if self._time:
            dated, first = days != _UNDATED, np.array(FIRST_DAY, "datetime64[D]")
            numbers = period_numbers(first + days[dated], self._period)
            periods[dated] = numbers - period_numbers(first, self._period)
            weights = None if amounts is None else np.maximum(np.rint(np.abs(amounts[dated])), 1)
            self.daily += np.bincount(days[dated], weights, _UNDATED)
            self.undated += int(np.count_nonzero(~dated))
        self._sums.add(regions, slots * (_UNDATED + 1) + periods, amounts)

    def _days(self, placed: Placed) -> Ints:
        if not self._time:
            return np.full(len(placed.regions[0]), _UNDATED)
        column, pattern = self._time.column, self._time.format
        days = placed.cells.days(placed.rows([column]), column, pattern, lambda days: days)
        days = days - FIRST_DAY.toordinal()
        return np.where((days >= 0) & (days < _UNDATED), days, _UNDATED).astype(np.int64)

    def _ids(self, placed: Placed) -> Array:
        parts = [id_text(placed.rows([column])[column]) for column in self._distinct]
        for column, text in zip(self._distinct, parts, strict=True):
            for rounded in text.filter(pc.match_substring_regex(text, r"^\d[.,]?\d*E\+\d+$"))[:1]:
                raise EupasError(
                    f"Column {column!r} of {placed.cells.sheet.name} has ids like "
                    f"{rounded.as_py()!r}, which a spreadsheet has rounded, so `distinct` cannot "
                    "tell them apart. Use the file as it was downloaded."
                )
        return hash_ids(parts)


def _mark(masks: dict[int, Array], slots: Ints, regions: Ints) -> None:
    for slot in np.flatnonzero(np.bincount(slots)):
        masks[int(slot)][regions[slots == slot]] = True
