"""The keys that a frame makes obvious. Where `eupas init` would mark a doubt, this refuses."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from eupas.model.data.history import Period, period_numbers
from eupas.model.threads import taking_turns

from ..guess import columns
from ..guess.figures import adds_up, long_keys, repeats
from ..guess.inputs import is_matrix
from ..guess.places import end_named
from ..guess.sample import Column
from ..guess.targets import are_events, kinds_named, likeliest_times
from ..parsing.text import bare, is_total
from ..spec import Place
from .ids import Areas
from .places import Rows, as_key, find_ends, find_place
from .sections import Given, Keys

_OF_A_SERIES = {"targets": "value", "attributes": "values", "districts": "label", "tables": "count"}
_STATED_BY = {
    "targets": {"value", "count", "time", "distinct"},
    "attributes": {"values", "totals"},
    "districts": {"label"},
    "tables": {"count", "categories"},
}


def guess(kind: str, name: str, given: Given, areas: Areas, period: Period | None) -> Keys:
    """A dict means what it does in a city.toml, but its place and a Series' role may go unsaid."""
    if given.source is None or "rename" in given.keys:  # The frame's own names would mislead.
        return {}
    rows = Rows(given.argument, given.source, areas, given.series)
    keys = _likeliest(kind, name, given, rows, period)
    if rows.doubts:
        rows.refuse(
            keys if given.is_bare else {k: v for k, v in given.keys.items() if k != "path"} | keys
        )
    return keys


def _likeliest(kind: str, name: str, given: Given, rows: Rows, period: Period | None) -> Keys:
    stated = given.keys.keys()
    # Among several levels, the values of a Series can only be what is added up.
    summed = rows.series and len(rows.source.levels) > 1 and kind in ("trips", "targets", "tables")
    count: Keys = {"count": rows.series} if summed and not stated & {"value", "count"} else {}
    if kind == "trips":
        placed = stated & {"origin", "destination", "matrix"}
        return count | ({} if placed else _trips(rows, given.is_bare))
    place = None if "place" in stated else find_place(rows)
    keys: Keys = {"place": as_key(place)} if place else {}
    if place and place.id == rows.source.levels[0]:
        rows = replace(rows, source=rows.source.with_row_numbers)
    if rows.series and rows.series == (keys | given.keys)["place"]:  # The region of each event.
        rows = replace(rows, series=None)
    if rows.series and len(rows.source.levels) == 1:
        return keys | ({} if stated & _STATED_BY[kind] else _series(kind, rows))
    if place and given.is_bare:
        match kind:
            case "targets":
                keys |= _target(rows, place, name, period)
            case "tables":
                keys |= _table(rows, place)
            case "attributes":
                keys |= _attributes(rows, place)
            case "districts":
                keys |= {"label": _label(rows, rows.others(place), columns.DISTRICT, "label")}
    return count | keys


def _series(kind: str, rows: Rows) -> Keys:
    with taking_turns():
        kinds = rows.source.frame.dtypes.iloc[0] == "category"
    if kind == "tables" and (
        kinds or not any(c.numeric for c in rows.others() if c.name == rows.series)
    ):
        return {"category": rows.series}
    # `value_counts` leaves out the regions that have none.
    counted = kind == "targets" and rows.series == "count"
    return {"count" if counted else _OF_A_SERIES[kind]: rows.series}


def _trips(rows: Rows, is_bare: bool) -> Keys:
    if is_matrix(rows.sample, rows.areas.regions):
        if not (end := end_named(rows.source.levels[0])):
            rows.doubts.append("Its rows may be the origins or the destinations.")
        return {"matrix": {"rows": f"{end or 'origin'}s"}}
    ends = find_ends(rows)
    keys = {"origin": as_key(ends[0]), "destination": as_key(ends[1])}
    return keys | (_count(rows, ends, rows.others(*ends)) if is_bare else {})


def _target(rows: Rows, place: Place, name: str, period: Period | None) -> Keys:
    others, chosen = rows.others(place), rows.tried(place)
    named = [column for column in others if column.numeric and bare(column.name) == bare(name)]
    figures = (named or columns.values(others, name)) if chosen.names_an_area(rows.sample) else []
    if figures and not repeats(rows.sample, [chosen]) and not are_events(others):
        return {"value": _only(rows, figures, "value")}
    keys = _count(rows, [place], others) | _time(rows, others, period)
    if figures and not keys:
        keys = _may_add_up(rows, "Regions repeat", figures[0])
    for column, text in kinds_named(others, name)[:1]:
        rows.doubts.append(
            f"Column {column.name!r} has {text!r} among others, and all would count."
        )
        keys["where"] = {column.name: text}
    return keys


def _table(rows: Rows, place: Place) -> Keys:
    others, chosen = rows.others(place), rows.tried(place)
    numeric = [name for name in rows.figures(place) if not is_total(name)]
    texts = [column for column in others if not (column.numeric or columns.is_date(column))]
    named = [c for c in others if len(c.values) > 1 and any(map(c.says, columns.CATEGORY))]
    one_each = chosen.names_an_area(rows.sample) and not repeats(rows.sample, [chosen])
    if numeric and one_each and all(column.numeric for column in named):
        return {"categories": numeric}
    most = max(0.9 * len(rows.sample.rows), 20)
    kinds = [c for c in others if c in (*texts, *named) and 1 < len(c.values) <= most]
    category = {"category": _label(rows, kinds, columns.CATEGORY, "category")} if kinds else {}
    return category | _count(rows, [place], [c for c in others if c.name not in category.values()])


def _attributes(rows: Rows, place: Place) -> Keys:
    """With one row for each region, `values` and `totals` come to the same."""
    figures = rows.figures(place)
    if not figures:
        rows.doubts.append("No column holds numbers.")
        return {"values": ["COLUMN"]}
    if repeats(rows.sample, [rows.tried(place)]):
        rows.doubts.append("Regions repeat, so each column is one of `totals` or of `values`.")
        totals = [c.name for c in rows.others(place) if c.name in figures and adds_up(c)]
        return {"totals": totals, "values": [name for name in figures if name not in totals]}
    return {"values": figures}


def _label(rows: Rows, others: list[Column], hints: tuple[str, str], key: str) -> str:
    """The only column, or else the only one with a name of the strongest kind that any has."""
    for hint in hints:
        if named := [column for column in others if column.says(hint)]:
            return _only(rows, named, key)
    return _only(rows, others, key)


def _count(rows: Rows, places: Sequence[Place], others: list[Column]) -> Keys:
    """Counting the rows of a table of figures would give every region the same."""
    if rows.series:
        return {"count": rows.series}
    if named := columns.counts(others):
        return {"count": _only(rows, named, "count")}
    if not all(place.id for place in places) or not columns.values(others):
        return {}
    chosen = [rows.tried(place) for place in places]
    repeated = repeats(rows.sample, chosen)
    keys = long_keys(rows.sample, chosen, others) if repeated else []
    figures = [column for column in columns.values(others) if column not in keys]
    if figures and not repeated and len(others) == 1:
        return {"count": figures[0].name}
    if figures and (keys or not repeated) and not are_events(others):
        each = f"Each region has a row for each {keys[0].name!r}" if keys else "No place repeats"
        return _may_add_up(rows, each, figures[0])
    return {}


def _may_add_up(rows: Rows, why: str, column: Column) -> Keys:
    rows.doubts.append(
        f"{why}, so {column.name!r} may be a `count`. Without one, rows are counted."
    )
    return {"count": column.name}


def _time(rows: Rows, others: list[Column], period: Period | None) -> Keys:
    dated = [c for c in others if _is_dated(c, period)]
    days = {column: columns.dates(columns.days(column.cells)) for column in dated}
    # The month of a report, beside the day of its event.
    daily = [c for c in dated if (days[c] != days[c].astype("datetime64[M]")).any()]
    if not period:
        dated = [c for c in dated if len(np.unique(period_numbers(days[c], "month"))) > 2]
    dated = likeliest_times([column for column in dated if column in daily] or dated)
    return {"time": _only(rows, dated, "time")} if dated else {}


def _is_dated(column: Column, period: Period | None) -> bool:
    months = all(re.fullmatch(r"\d{4}-(0[1-9]|1[0-2])", text) for text in column.values)
    return months or (columns.is_period if period == "year" else columns.is_date)(column)


def _only(rows: Rows, found: list[Column], key: str) -> str:
    if not found:
        rows.doubts.append(f"No column can be its `{key}`.")
        return "COLUMN"
    if len(found) > 1:
        names = " or ".join(repr(column.name) for column in found[:5])
        rows.doubts.append(f"Its `{key}` could be the column {names}.")
    return found[0].name
