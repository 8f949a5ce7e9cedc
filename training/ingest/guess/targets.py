"""The keys of a target's section: one value for each region, or events."""

import numpy as np
import pyarrow as pa

from eupas.model.arrays import Floats
from eupas.model.data.history import Period
from eupas.model.errors import EupasError

from ..parsing import dates
from ..parsing.text import bare, is_total
from ..scan.watch import count_pairs, event_id_columns, repeated_share
from ..span import find_span
from ..sums.hashes import hash_ids, id_text
from . import columns
from .figures import adds_up, keep_one_row, long_keys, repeats
from .inputs import offer_filters, write_count, write_place
from .places import Candidate
from .sample import Column, Sample
from .section import Option, Section, Value

_REPORTED = r"report\w*|rpt\w*|updat\w*|modif\w*|clos\w*|clear\w*|enter\w*|load\w*|end|to|birth"


def write_target(
    section: Section, sample: Sample, ranked: list[Candidate], name: str, period: Period | None
) -> None:
    others = write_place(section, sample, ranked)
    by_area = bool(ranked and ranked[0].names_an_area(sample))
    numeric = columns.values(others, name) if by_area else []
    keys = long_keys(sample, ranked[:1], others) if numeric and repeats(sample, ranked[:1]) else []
    if figures := [column for column in numeric if column not in keys]:
        if not repeats(sample, ranked[:1]) and not are_events(others):
            _write_value(section, figures)
            return
        series = any(columns.is_date(key) for key in keys) or (period and keys)
        if keys and not columns.counts(figures) and not (series and adds_up(figures[0])):
            section.doubt(f"Each region has a row for each {_names(keys)}, so took one's figure.")
            keep_one_row(section, keys, name)
            _write_value(section, figures)
            section.offer("count", figures[0].name, "in place of `value` and `where`, to add up")
            return
    if keys and figures:
        section.doubt(f"Each region has a row for each {_names(keys)}, and they are added up.")
        summed = columns.counts(figures) or figures
        section.choose("count", [Option(column.name, column.examples()) for column in summed])
    else:
        _write_rows(section, others, figures)
    _write_time(section, sample, others, period)
    if ranked and not keys:
        _offer_distinct(section, sample, ranked[0], others)
    _write_kinds(section, others, name)
    offer_filters(section, others)
    section.offer("covers", ["ID", "ID"], "if the file leaves regions out; the others are unknown")


def _names(keys: list[Column]) -> str:
    return " and ".join(repr(key.name) for key in keys)


def _write_rows(section: Section, others: list[Column], figures: list[Column]) -> None:
    section.lines.append("# Each row is an event, and the target is their number in each region.")
    if figures and not columns.counts(others) and not are_events(others):
        section.doubt(f"Regions repeat, so rows are counted. Is {figures[0].name!r} the target?")
        section.offer("value", figures[0].name, "if `where` leaves one row per region")
        section.offer("count", figures[0].name, "to add it up")
    write_count(section, others)


def are_events(others: list[Column]) -> bool:
    """Figures are dated by a few periods, and events by many days."""
    daily = any(columns.is_date(c) and len(c.values) > min(60, len(c.cells) / 2) for c in others)
    numbered = event_id_columns([column.name for column in others])
    return bool(daily and numbered and not columns.counts(others))


def _write_value(section: Section, figures: list[Column]) -> None:
    section.choose("value", [Option(column.name, column.examples()) for column in figures])
    if "zones" in section.keys and adds_up(figures[0]):
        section.doubt("Took it for a total, which zones share out. If not, remove `adds_up`.")
        section.set("adds_up", True)
        return
    if "zones" in section.keys:
        section.doubt("Took it for a rate or a median, which is averaged over zones.")
    section.offer("adds_up", True, "if it is a total, and not a rate or a median")
    if figures[0].says(r"pct|percent\w*") or "%" in figures[0].name:
        section.offer("range", [0, 100], "if it cannot be beyond these")


def _write_time(
    section: Section, sample: Sample, others: list[Column], period: Period | None
) -> None:
    dated = list(filter(columns.is_period if period == "year" else columns.is_date, others))
    dated = likeliest_times(dated)
    if not dated:
        if period:
            section.choose("time", [], "no column holds dates, so the target has no history.")
        return
    name = dated[0].name
    try:
        ordinals = sample.days(name)
    except EupasError:
        section.doubt(f"To give the target a history, say how {name!r} is written.")
        example = next(iter(dated[0].values))
        for layout in dates.readings(pa.array([example])):
            keys: Value = {"column": name, "format": dates.spelt_like(layout, example)}
            section.offer("time", keys, dated[0].examples())
        return
    if period or _spans_periods(ordinals):
        section.choose("time", [Option(column.name, column.examples()) for column in dated])
    else:
        section.offer("time", name, "for a history, if the dates cover whole periods")


def likeliest_times(dated: list[Column]) -> list[Column]:
    """When an event occurred comes before when it was reported."""
    return sorted(
        dated, key=lambda c: (c.says(_REPORTED), not c.says(r"occ\w*"), columns.is_coarse(c))
    )


def _spans_periods(ordinals: Floats) -> bool:
    """Whether a history by month, which is the default, could be built."""
    days, events = np.unique(columns.dates(ordinals), return_counts=True)
    try:
        return len(days) > 2 and len(find_span(days, events, "month", None, None)) > 1
    except EupasError:
        return False


def _offer_distinct(
    section: Section, sample: Sample, chosen: Candidate, others: list[Column]
) -> None:
    regions = chosen.in_head(sample)
    for name in event_id_columns([column.name for column in others]):
        ids = hash_ids([id_text(sample.head[name])]).view(np.int64)
        kept = (ids != 0) & (regions >= 0)
        pairs = count_pairs(ids[kept], regions[kept], np.ones(kept.sum(), np.int64))
        if share := repeated_share(*pairs):
            section.doubt(f"{100 * share:.2g}% of the rows repeat an id in {name!r}.")
        if share or len(np.unique(ids[kept])) == kept.sum() > 0:
            section.offer("distinct", name, "to count each id once")
            return


def _write_kinds(section: Section, others: list[Column], name: str) -> None:
    """A target named like one of a column's values is taken to mean that value alone."""
    for column, text in kinds_named(others, name):
        caveat = f"Kept only the rows with {text!r}, since the target has that name."
        section.choose(columns.where_key(column), [Option(text, caveat=caveat)])
        return
    for option in columns.labels(_kinds(others), columns.CATEGORY)[:1]:
        section.offer("split", option.value, f"for a target of each of {option.comment}")


def kinds_named(others: list[Column], name: str) -> list[tuple[Column, str]]:
    """Where a target's name is one of the values of a column."""
    found = ((column, text) for column in _kinds(others) for text in column.values)
    return [
        (column, text) for column, text in found if bare(text) == bare(name) and not is_total(text)
    ]


def _kinds(others: list[Column]) -> list[Column]:
    return [c for c in others if not (c.numeric or columns.is_date(c)) and 1 < len(c.values) <= 200]
