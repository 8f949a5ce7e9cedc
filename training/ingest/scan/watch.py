"""Signs that a section counts records twice, in columns that it does not name."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from eupas.model.arrays import Array, Floats

from ..parsing.text import bare, distinct, fold, is_absent, is_total, says_total
from ..report import listed
from ..spec import TargetSpec
from ..sums.hashes import hash_ids, id_text, mix
from ..sums.sum import Placed
from .query import Query

_EVENT = (
    r"incident|case|crime|complaint|cmplnt|event|report|call|crash|collision|accident|occurrence"
    r"|offen[cs]e|arrest|dispatch|request|ccn"
)
_NUMBER = r"id|no|nr|nbr|num|number|numero|key|ref|reference|index|identifier"
_NOT_EVENT = (
    r"area|zone|region|tract|block|beat|ward|district|precinct|location|address|street|house|station"
    r"|premise|geo|parcel|cell|victim|person|officer|vehicle|unit|agency|type|code|object|^fid"
)
_MAX_COLUMNS = 20


@dataclass(frozen=True)
class Finding:
    note: str
    leave_out: dict[str, list[str]] = field(default_factory=dict)
    """By column, the values whose rows must not be counted."""


def event_id_columns(names: Sequence[str]) -> list[str]:
    """Those named like the id of an event, likeliest first."""
    named = [
        name
        for name in names
        if re.fullmatch(rf"\w*({_NUMBER})|{_EVENT}", bare(name))
        and not re.search(_NOT_EVENT, bare(name))
    ]
    return sorted(named, key=lambda name: not re.search(_EVENT, bare(name)))[:3]


def repeated_share(ids: Array, regions: Array, rows: Array) -> float:
    """From the rows of each pair of id and region, the share that repeat an event's id.

    It is zero for a column of codes, which repeat too often, or all over the city.
    """
    _, first, places = np.unique(ids, return_index=True, return_counts=True)
    together = (rows[first] > 1) & (places == 1)
    if together.sum() <= (places > 1).sum() or rows.sum() > 10 * len(first):
        return 0.0
    return float(1 - len(first) / rows.sum())


class RepeatedIds:
    """Keeps the ids whose hashes are least: a sample that the order of rows does not change."""

    columns = ()
    _KEPT = 50_000

    def __init__(self) -> None:
        self._wanted: set[str] = set()
        self._seen: dict[str, Array] = defaultdict(lambda: np.empty((3, 0), dtype=np.int64))

    def choose(self, unused: Sequence[str]) -> list[str]:
        self._wanted.update(chosen := event_id_columns(unused))
        return chosen

    def add(self, placed: Placed) -> None:
        for column in self._wanted.intersection(placed.batch.column_names):
            ids, seen = hash_ids([id_text(placed.rows([column])[column])]), self._seen[column]
            new = np.array([ids.view(np.int64), placed.regions[0], np.ones(len(ids), np.int64)])
            full = seen.shape[1] == self._KEPT
            both = np.hstack([seen, new[:, (ids != 0) & (new[0] <= seen[0, -1] if full else True)]])
            self._seen[column] = count_pairs(*both)[:, : self._KEPT]

    def finding(self) -> Finding | None:
        for column in event_id_columns(sorted(self._seen)):
            if share := repeated_share(*self._seen[column]):
                return Finding(
                    f"About {100 * share:.2g}% of the rows repeat an id in column {column!r}, and "
                    f'each was counted. To count an id once, add `distinct = "{column}"`.'
                )
        return None


def count_pairs(ids: Array, regions: Array, rows: Array) -> Array:
    """[3, P], each pair of id and region once, in order, with its rows."""
    order = np.lexsort((regions, ids))
    ids, regions = ids[order], regions[order]
    starts = np.flatnonzero(np.diff(ids, prepend=0) | np.diff(regions, prepend=-1))
    return np.array([ids[starts], regions[starts], np.add.reduceat(rows[order], starts)])


class Subtotals:
    """Adds up the amounts under each value of the other columns, if they have few values."""

    columns = ()
    _MAX_VALUES = 2_000

    def __init__(self, filtered: Sequence[str], by_id: bool) -> None:
        """Rows at points are mostly events, so there only an exact sum is taken for a total."""
        self._filtered, self._by_id = list(filtered), by_id
        self._sums: dict[str, dict[str, Floats] | None] = {}

    def choose(self, unused: Sequence[str]) -> list[str]:
        chosen = [*self._filtered, *unused[:_MAX_COLUMNS]]
        self._sums = {column: {} for column in chosen} | self._sums
        return chosen

    def add(self, placed: Placed) -> None:
        # Two sums that also agree when each region has a random weight agree in every region.
        weights = mix(placed.regions[0].astype(np.uint64) + 1) / 2.0**64
        amounts = np.asarray(placed.amounts)
        for column in placed.batch.column_names:
            if (sums := self._sums.get(column)) is None:
                continue
            texts, codes = distinct(placed.rows([column])[column])
            found = np.column_stack([np.bincount(codes, x) for x in (amounts, amounts * weights)])
            for text, pair in zip(texts[: self._MAX_VALUES + 1], found, strict=False):
                sums[text] = sums.get(text, 0) + pair
            if max(len(sums), len(texts)) > self._MAX_VALUES:
                self._sums[column] = None

    def finding(self) -> Finding | None:
        columns = sorted(self._sums.items())
        found = [f for c, sums in columns if sums and (f := _subtotal(c, sums, self._by_id))]
        # One column at a time: without its totals, another column may hold nothing but "All".
        return max(found, key=lambda finding: bool(finding.leave_out), default=None)


def _subtotal(column: str, sums: dict[str, Floats], by_name: bool) -> Finding | None:
    everything = np.sum(list(sums.values()), axis=0)
    # With one other value, "the sum of the others" is only two equal figures.
    exact = [
        text
        for text in sorted(sums)
        if len(sums) > 2 and everything[0] > 0 and np.allclose(2 * sums[text], everything, 1e-9, 0)
    ]
    named = [text for text in sorted(sums) if by_name and says_total(text)]
    for labels in ([t for t in exact if says_total(t) or is_absent(t)], named):
        total = sum(sums[text][0] for text in labels)
        if not (total > 0 and (rest := everything[0] - total) > 1e-9 * total):
            continue
        # Totals of totals make a multiple. Parts that are withheld or filtered make it larger.
        ratio = total / rest
        plain = any(not fold(text).startswith("all") for text in labels)
        if ratio > 0.95 and (plain or abs(ratio - round(ratio)) < 0.05):
            note = (
                f"Left out as totals of other rows: {listed(list(map(repr, labels)), 3)} in column "
                f"{column!r}. They add up to {total:,.0f}, and the other rows to {rest:,.0f}."
            )
            return Finding(note, {column: labels})
    for text in [*exact, *filter(is_total, named)] if len(sums) > 1 else []:
        return Finding(
            f"The rows with {text!r} in column {column!r} may be totals of other rows, and were "
            f'added to them. If so, write `where."{column}" = {{ not = "{text}" }}`.'
        )
    return None


def watcher_for(query: Query) -> RepeatedIds | Subtotals | None:
    by_id = all(place.id for place in query.places)
    # Trips between points are too many to read in all their columns.
    if (query.count or query.wide) and (by_id or len(query.places) == 1):
        summed = [column for total in query.sums for column in total.columns]
        return Subtotals([column for column in query.spec.where if column not in summed], by_id)
    return RepeatedIds() if isinstance(query.spec, TargetSpec) and query.counts_repeats else None
