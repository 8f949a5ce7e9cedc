"""Dates as people write them. A day is its ordinal, and times and zones are dropped."""

import re
from datetime import date, datetime, timedelta
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser

from eupas.model.arrays import Floats

from .text import distinct, is_text, whole

_TIME = (
    r"(?i)(^|[T\s,_:]+)\d{1,2}:\d\d(:\d\d([.,:]\d+)?)?\s*([ap]\.?m\.?)?"
    r"\s*(Z|UTC|GMT|[a-z]{3,5}$)?([+-]\d\d:?(\d\d)?)?(\s*\[?[a-z]+/[a-z_/]+\]?)?"
)
_WEEKDAY = r"[^\W\d]+[., ]+(?=\d+[./-])"
_NUMERIC = re.compile(rf"(?:{_WEEKDAY})?(\d\d?)[./ -]+(\d\d?)[./ -]+(\d{{4}}|\d\d)(?!\d)")
_UNIX_EPOCH, _EXCEL_EPOCH = date(1970, 1, 1), date(1899, 12, 30)


def parse_days(column: pa.Array, pattern: str | None = None) -> tuple[Floats, Floats]:
    """Each cell's day with the month first and with the day first. NaN where it has none."""
    if pa.types.is_timestamp(column.type):
        column = pc.local_timestamp(column).cast(pa.date32())
    elif is_text(column):
        column = pc.replace_substring_regex(column, _TIME, " ")
    texts, codes = distinct(column)
    days = np.array([_readings(text, pattern) for text in texts]).reshape(-1, 2)
    return days[codes, 0], days[codes, 1]


def day_orders(column: pa.Array) -> set[str]:
    """The orders that a column's cells prove, by a number too large for a month."""
    month_first, day_first = parse_days(column)
    proofs = {"month": np.isnan(day_first), "day": np.isnan(month_first)}
    return {
        order for order, only in proofs.items() if (only & ~np.logical_and(*proofs.values())).any()
    }


@lru_cache(maxsize=2**16)
def _readings(text: str, pattern: str | None) -> tuple[float, float]:
    if pattern:
        day = _ordinal(text, re.sub(r"[ T,_]*%[HI]:.*", "", pattern))
    elif parts := _NUMERIC.match(text):
        first, second, year = parts.groups()
        pattern = "%m %d %Y" if len(year) == 4 else "%m %d %y"
        month_first = _ordinal(f"{first} {second} {year}", pattern)
        return month_first, _ordinal(f"{second} {first} {year}", pattern)
    else:
        try:
            day = _other_spelling(whole(text)).toordinal()
        except (ValueError, OverflowError):
            day = np.nan
    return day, day


def _ordinal(text: str, pattern: str) -> float:
    try:
        return datetime.strptime(text, pattern).toordinal()
    except (ValueError, re.error):
        return np.nan


def _other_spelling(text: str) -> date:
    if re.fullmatch(r"\d{5}(\.\d+)?", text):
        return _EXCEL_EPOCH + timedelta(days=float(text))
    if re.fullmatch(r"\d{9,10}(\.\d+)?", text):
        return _UNIX_EPOCH + timedelta(seconds=float(text))
    if re.fullmatch(r"1\d{12}", text):
        return _UNIX_EPOCH + timedelta(milliseconds=int(text))
    if re.fullmatch(r"(19|20)\d{4}", text):
        return datetime.strptime(text, "%Y%m")
    day: datetime = parser.parse(re.sub("[年月日]", " ", text), default=datetime.min, ignoretz=True)
    if day.year == datetime.min.year:
        raise ValueError("no year")
    return day.date()
