"""Dates as people write them. A day is its ordinal, and times and zones are dropped.

A cell such as 03-04-05 fits several layouts, and only its column as a whole can tell which.
"""

import re
from collections import defaultdict
from collections.abc import Hashable
from datetime import date, datetime
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser

from eupas.model.arrays import Array, Floats

from .text import clean, is_text, texts, whole

Readings = dict[str, Floats]
"""By layout, each cell's day or NaN."""

_PLAIN, _YEAR_FIRST = "plain", "%y/%m/%d"
"""The layouts of a cell that has only one reading, and of one that starts with a short year."""
_TIME = (
    r"(?i)(^|[T\s,_:]+)\d{1,2}:\d\d(:\d\d([.,:]\d+)?)?\s*([ap]\.?m\.?)?"
    r"\s*(Z|UTC|GMT|[a-z]{3,5}$)?([+-]\d\d:?(\d\d)?)?(\s*\[?[a-z]+/[a-z_/]+\]?)?"
)
_WEEKDAY = r"[^\W\d]+[., ]+(?=\d+[./-])"
_NUMERIC = re.compile(rf"(?:{_WEEKDAY})?(\d\d?)[./ -]+(\d\d?)[./ -]+(\d{{4}}|\d\d)(?!\d)")
_NAMED_MONTH = re.compile(r"(?:(\d\d?)[./ -]*)?([A-Za-z]{3,9})[./ '-]*(\d\d)")
_LONG_YEAR = re.compile(r"(\d{4})[-/. 年M]+(\d\d?)(?:[-/. 月]+(\d\d?)(?:\D.*)?|月)?")
_QUARTER = re.compile(r"(?i)(\d{4})[-/ ]?Q([1-4])|Q([1-4])[-/ ]?(\d{4})")
_WEEK = re.compile(r"(\d{4})-?W(\d\d)")
_MONTHS = parser.parserinfo()
_MICROSOFT_JSON = r"^/Date\((-?\d+)([+-]\d{4})?\)/$"
_NUMBER = r"^-?\d{1,19}(\.\d+)?([eE]\+?\d\d?)?$"

_UNIX, _EXCEL, _SAS = (
    date(*day).toordinal() for day in ((1970, 1, 1), (1899, 12, 30), (1960, 1, 1))
)
_FIRST, _LAST = date(1900, 1, 1).toordinal(), date(2100, 1, 1).toordinal()
_COUNTERS = {
    "excel": (_EXCEL, 1, 1e4, 1e5),
    "sas": (_SAS, 1, 1e4, 25_569),
    "unix days": (_UNIX, 1, 1e4, 25_569),
    "unix": (_UNIX, 86_400, 1e8, 4.2e9),
    "unix ms": (_UNIX, 86_400e3, 4.2e9, 4.2e12),
    "unix us": (_UNIX, 86_400e6, 1e14, 4.2e15),
    "unix ns": (_UNIX, 86_400e9, 1e17, 4.2e18),
}
"""Each one's first day and steps in a day, and the sizes of number that are taken for it."""
_DIGITS = (
    *("%Y", "%Y%m", "%Y%m%d", "%Y%m%d%H", "%Y%m%d%H%M", "%Y%m%d%H%M%S", "%d%m%Y", "%m%d%Y"),
    *("%y%m%d", "%d%m%y", "%m%d%y"),
)
_PLACEHOLDERS = [1, _EXCEL, _EXCEL + 1, _FIRST, date(1753, 1, 1).toordinal(), date.max.toordinal()]
"""What databases hold in place of a blank."""


def readings(column: pa.Array, pattern: str | None = None) -> Readings:
    """Under each layout that reads a cell, or under `pattern` alone."""
    if pa.types.is_timestamp(column.type) or pa.types.is_date(column.type):
        days = column.cast(pa.date32(), safe=False).cast(pa.int32())
        return {_PLAIN: days.to_numpy(zero_copy_only=False) + float(_UNIX)}
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        column = column.cast(pa.string())
    elif not is_text(column):
        column = pa.array(texts(column), pa.string())
    column = pc.utf8_trim_whitespace(column.fill_null(""))
    encoded = pc.dictionary_encode(pc.replace_substring_regex(column, _TIME, " "))
    cells = pc.utf8_trim_whitespace(encoded.dictionary)
    cells = pc.replace_substring_regex(cells, _MICROSOFT_JSON, r"\1")
    numeric = np.array(pc.match_substring_regex(cells, _NUMBER))
    found: Readings = defaultdict(lambda: np.full(len(cells), np.nan))
    for layout, days in _of_numbers(cells.filter(numeric), pattern).items():
        found[layout][numeric] = days
    for at, text in zip(np.flatnonzero(~numeric), cells.filter(~numeric).to_pylist(), strict=True):
        for layout, day in _of_text(text, pattern):
            found[layout][at] = day
    codes = np.asarray(encoded.indices)
    read = {layout: days[codes] for layout, days in found.items() if not np.isnan(days).all()}
    return read or {_PLAIN: np.full(len(column), np.nan)}


def spelt_like(layout: str, example: str) -> str:
    """The `format` that reads a cell in that layout."""
    if "/" not in layout or not (gap := re.search(r"(?<=\d)[./ -]*(?=\w)(?!(?<=\d)\d)", example)):
        return layout
    named = re.match(r"\d+\W*[A-Za-z]{3}", example)
    layout = layout.replace("%y", "%Y") if re.search(r"\W\d{4}\b", example[:12]) else layout
    return layout.replace("%m", "%b" if named else "%m").replace("/", gap[0])


def are_placeholders(days: Floats) -> Array:
    return np.isin(days, _PLACEHOLDERS)


def evidence(column: pa.Array) -> set[Hashable]:
    """The sets of layouts that cells fit, and the first and last fields of those like 03-04-05."""
    found = readings(column)
    fits = 2 ** np.arange(len(found)) @ ~np.isnan(list(found.values()))
    facts: set[Hashable] = {
        frozenset(layout for bit, layout in enumerate(found) if fit >> bit & 1)
        for fit in np.unique(fits[np.nonzero(fits)])
    }
    if _YEAR_FIRST in found:
        ordinals = np.unique(found[_YEAR_FIRST])
        days = [date.fromordinal(int(day)) for day in ordinals[~np.isnan(ordinals)]]
        facts |= {(day.year % 100, day.day) for day in days}
    return facts


def ruled_out(facts: set[Hashable]) -> set[str]:
    """The layouts that a column does not have. One that mixes rival layouts rules out neither."""
    fits = [fact for fact in facts if isinstance(fact, frozenset)]
    out: set[str] = set()
    if fields := [fact for fact in facts if isinstance(fact, tuple)]:
        # Years come last far more often, and vary less than days, unless each month has one day.
        first, last = np.array(fields).T
        monthly = set(last) <= {1, 15, 28, 29, 30, 31}
        if np.ptp(first) > np.ptp(last) and not monthly and {_YEAR_FIRST} not in fits:
            out.add(_YEAR_FIRST)
    for fit in fits:
        # A cell that fits some of these rivals but not the others speaks against those.
        left = frozenset.intersection(*(other for other in fits if other & fit)) - out
        if left:
            # By chance, a counter's digits may spell a short date, and a long date is a counter.
            if any("%Y" in layout for layout in left) and left & _COUNTERS.keys():
                left = left.difference(_COUNTERS)
            out |= fit - (left & _COUNTERS.keys() or left)
    return out


def _of_numbers(cells: pa.Array, pattern: str | None) -> Readings:
    values = cells.cast(pa.float64()).to_numpy()
    digits = np.asarray(pc.find_substring_regex(cells, r"\.|$"))
    padded = np.array(pc.starts_with(cells, "0"))
    found = {}
    for layout, (start, steps, least, most) in _COUNTERS.items():
        days, size = start + values // steps, np.abs(values)
        usual = (pattern is None) & (least <= size) & (size < most) & ~padded
        fits = (usual | (layout == pattern)) & (days >= _FIRST) & (days < _LAST)
        found[layout] = np.where(fits, days, np.nan)
    if pattern and pattern not in (*_COUNTERS, *_DIGITS):
        return {_PLAIN: np.array([_by_pattern(whole(text), pattern) for text in texts(cells)])}
    for layout in _DIGITS:
        width = len(layout) + 2 * ("%Y" in layout)
        # A spreadsheet drops the zero that a date starts with.
        fits = (values % 1 == 0) & (values > 0) & ((digits == width) | (digits == width - 1))
        if pattern in (None, layout) and fits.any():
            found[layout] = np.full(len(values), np.nan)
            found[layout][fits] = _of_digits(values[fits].astype(np.int64), layout)
    return found


def _of_digits(numbers: Array, layout: str) -> Floats:
    fields = {}
    for letter in reversed(layout[1::2]):
        numbers, fields[letter] = np.divmod(numbers, 10_000 if letter == "Y" else 100)
    year = fields["Y"] if "Y" in fields else (fields["y"] + 31) % 100 + 1969
    month, day = fields.get("m", 1), fields.get("d", 1)
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1)
    real = (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
    real &= (year >= 1900) & (year < 2100) & (fields.get("H", 0) < 24) & (fields.get("M", 0) < 60)
    return np.where(real, days.astype(np.int64) + _UNIX, np.nan)


@lru_cache(maxsize=2**16)
def _of_text(text: str, pattern: str | None) -> tuple[tuple[str, float], ...]:
    text = clean(text)
    if pattern:
        day = _by_pattern(text, pattern)
        # A workbook's column may hold true dates beside text.
        typed = np.isnan(day) and not pattern.startswith("%Y-")
        return ((_PLAIN, _ordinal(text, "%Y-%m-%d") if typed else day),)
    if parts := _NUMERIC.match(text):
        year = "%Y" if len(parts[3]) == 4 else "%y"
        layouts = [f"%m/%d/{year}", f"%d/%m/{year}", _YEAR_FIRST]
        return tuple((_name(form), _ordinal("/".join(parts.groups()), form)) for form in layouts)
    if parts := _NAMED_MONTH.fullmatch(text):
        fields = f"{parts[1] or 1}/{_MONTHS.month(parts[2])}/{parts[3]}"
        year_first = _ordinal(fields, _YEAR_FIRST)
        return ("%d/%m/%y", _ordinal(fields, "%d/%m/%y")), (_YEAR_FIRST, year_first)
    if parts := _LONG_YEAR.fullmatch(text):
        return ((_PLAIN, _ordinal(f"{parts[1]}/{parts[2]}/{parts[3] or 1}", "%Y/%m/%d")),)
    if parts := _QUARTER.fullmatch(text):
        month = 3 * int(parts[2] or parts[3]) - 2
        return ((_PLAIN, _ordinal(f"{parts[1] or parts[4]}/{month}", "%Y/%m")),)
    if parts := _WEEK.fullmatch(text):
        return ((_PLAIN, _ordinal(f"{parts[1]}/{parts[2]}/1", "%G/%V/%u")),)
    return ((_PLAIN, _in_words(text)),)


def _name(layout: str) -> str:
    """A column has its day first or not, however long its years are."""
    return layout.replace("%Y", "%y")


def _by_pattern(text: str, pattern: str) -> float:
    return _ordinal(text, re.sub(r"[ T,_]*%[HI]:.*", "", pattern))


def _ordinal(text: str, pattern: str) -> float:
    try:
        return datetime.strptime(text, pattern).toordinal()
    except (ValueError, re.error):
        return np.nan


def _in_words(text: str) -> float:
    """Left to itself, dateutil makes a date of almost any two numbers, such as 2022-23."""
    named = any(map(_MONTHS.month, re.findall("[A-Za-z]+", text)))
    if not (named or re.fullmatch(r"\d\d?[-/. ]\d{4}|\d{8}[T _-]\d+Z?", text)):
        return np.nan
    try:
        day: datetime = parser.parse(text, default=datetime.min, ignoretz=True)
    except (ValueError, OverflowError):
        return np.nan
    return np.nan if day.year == datetime.min.year else day.toordinal()
