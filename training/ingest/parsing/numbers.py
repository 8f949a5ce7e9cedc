"""Numbers as people write them."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eupas.model.arrays import Array, Floats

from .text import is_text


def _grammar(decimal: str, group: str) -> str:
    whole = rf"[1-9]\d{{0,2}}([{group}]\d{{2,3}})*[{group}]\d{{3}}|\d+"
    return rf"^[+-]?(({whole})([{decimal}]\d*)?|[{decimal}]\d+)([eE][+-]?\d+)?$"


_WITH_POINT, _WITH_COMMA = _grammar(".", ","), _grammar(",", ".")
_AMBIGUOUS = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"
_FOOTNOTE = r"(\d)[\s\p{Z}%]*([*†‡#⁰¹²³⁴-⁹⁽⁾\p{Lm}]+|[(\[]\w{1,3}[)\]]|±.*|\+/-.*)$"
_FLAG = r"([\d%])(\s+[bcdefprsuz]{1,3}|\s*[eprEPR])$"
"""Eurostat's and Statistics Canada's. Not k, M or bn, which change the number."""
_CURRENCY = r"[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CAD|AUD|BRL|CHF|SEK|NOK|DKK|PLN|kr\.?|zł|Kč"
_DECORATION = rf"{_CURRENCY}|[\s\p{{Z}}'\x{{2019}}%°]"

DecimalMark = Callable[[str], str]
"""Given a cell like 1,234 or 1.234, which fits either way, says which mark is the decimal one."""


def parse_numbers(column: pa.Array, decimal_mark: DecimalMark | None) -> Floats:
    """NaN where a cell holds no finite number. With no `decimal_mark`, a lone mark is decimal."""
    if not is_text(column):
        inexact = pa.types.is_decimal(column.type) or pa.types.is_float32(column.type)
        numeric = column.cast(pa.string()) if inexact else column
        try:
            return _floats(numeric)
        except pa.ArrowException:
            return np.full(len(column), np.nan)
    try:
        empty = pc.equal(pc.binary_length(column), 0)
        values = _floats(pc.if_else(empty, None, column) if empty.true_count else column)
    except pa.ArrowInvalid:
        return _parse_styled(column, decimal_mark)
    if decimal_mark and _matches(column.filter(np.abs(values) < 1000), _AMBIGUOUS).any():
        return _parse_styled(column, decimal_mark)
    return values


def decimal_marks(column: pa.Array) -> set[str]:
    """The decimal marks that a column's cells prove."""
    text = _undecorated(column)
    point, comma = _matches(text, _WITH_POINT), _matches(text, _WITH_COMMA)
    return {mark for mark, proof in ((".", point & ~comma), (",", comma & ~point)) if proof.any()}


def _parse_styled(column: pa.Array, decimal_mark: DecimalMark | None) -> Floats:
    text = _undecorated(column, flags=bool(decimal_mark))  # After degrees, s means south.
    point, comma = _matches(text, _WITH_POINT), _matches(text, _WITH_COMMA)
    for mark in ".,":
        either = point & comma
        either[either] = _matches(text.filter(either), f"[{mark}]")
        if either.any():
            example = text[int(either.argmax())].as_py()
            decimal = decimal_mark(example) if decimal_mark else mark
            (comma if decimal == "." else point)[either] = False
    values = np.full(len(text), np.nan)
    values[point] = _floats(pc.replace_substring(text.filter(point), ",", ""))
    ungrouped = pc.replace_substring(text.filter(comma), ".", "")
    values[comma] = _floats(pc.replace_substring(ungrouped, ",", "."))
    return values


def _undecorated(column: pa.Array, flags: bool = True) -> pa.Array:
    text = pc.utf8_trim_whitespace(column.fill_null(""))
    if not _matches(text, r"[^0-9.,-]").any():
        return text
    text = pc.replace_substring_regex(text, _FOOTNOTE, r"\1")
    text = pc.replace_substring(pc.utf8_normalize(text, "NFKC"), "\u2212", "-")
    text = pc.replace_substring_regex(text, _FLAG, r"\1") if flags else text
    text = pc.replace_substring_regex(text, _DECORATION, "")
    return pc.replace_substring_regex(text, r"^\((.+)\)$", r"-\1")


def _matches(text: pa.Array, pattern: str) -> Array:
    return np.array(pc.match_substring_regex(text, pattern).fill_null(False))


def _floats(column: pa.Array) -> Floats:
    values = column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    return np.where(np.isfinite(values), values, np.nan)
