"""Cells as text, and the keys under which two spellings count as one."""

import re
import unicodedata
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eupas.model.arrays import Ints

_ABSENT = {"", "-", "--", ".", "..", "...", "?", "\\n", "#n/a", "n/a", "na", "nan", "nat", "null"}
_PLAIN_PUNCTUATION = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014\u2212", "''\"\"---")
_INVISIBLE = re.compile("[\0\u200b\ufeff]")
_NUMBER = re.compile(r"[+-]?\d{1,40}(\.\d{0,40}(e[+-]?\d\d?)?|e[+-]\d\d?)?")
"""Programs write an exponent with a point or a sign. 1E2 is a code."""
_GROUPED = re.compile(r"[1-9]\d{0,2}([, ]\d{3})+|[1-9]\d{0,2}(\.\d{3}){2,}")
_TOTAL = re.compile(r"(grand|row|column)?(total\w?|totaal|sum|summe|suma|gesamt|insgesamt|all)")
_MONTH = (
    "jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?"
    "|nov(ember)?|dec(ember)?"
)
_MARGINS = {"entries", "exits", "boardings", "alightings"}


def clean(cell: object) -> str:
    """A cell of any type as text, without padding."""
    if cell is None:
        return ""
    if isinstance(cell, bytes):  # Some writers of Parquet do not mark text as text.
        cell = cell.decode(errors="replace")
    if isinstance(cell, list):
        return ", ".join(map(clean, cell))
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", str(cell))).split())


def whole(text: str) -> str:
    """8 for 8.0, which is how a data frame saves whole numbers beside blanks."""
    return re.sub(r"^(-?\d+)[.,]0{1,2}$", r"\1", text)


def fold(text: str) -> str:
    """The same for texts that differ in letter case, width or the style of punctuation."""
    plain = unicodedata.normalize("NFKC", whole(text)).translate(_PLAIN_PUNCTUATION)
    return plain.casefold().rstrip(".") or plain


def value_key(text: str) -> str:
    """Like `fold`, and the same for every spelling of one number."""
    key = fold(text)
    if _GROUPED.fullmatch(key):
        key = re.sub(r"\D", "", key)
    if not _NUMBER.fullmatch(key):
        return key
    digits = f"{Decimal(key):f}"
    return digits.rstrip("0").rstrip(".") if "." in digits else digits


def bare(text: str) -> str:
    """Only the letters and digits, without case or accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold())))


def series(name: str) -> str:
    """The same for files whose names differ only in their dates, numbers and format."""
    stem = re.sub(r"(\.[a-z]\w*|\.7z)+$", "", name.lower())
    return re.sub(rf"\d+|(?<![a-z])({_MONTH})(?![a-z])", "0", stem)


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(value_key(text)))


def is_absent(text: str) -> bool:
    return text.casefold() in _ABSENT


def is_total(text: str) -> bool:
    return bool(_TOTAL.fullmatch(bare(text)))


def says_total(text: str) -> bool:
    """Total, Burglary Total and All ages, but not All other offenses."""
    words = re.findall(r"\w+", text.casefold())
    if not words or "other" in words:
        return False
    return is_total(text) or any(is_total(w.removeprefix("sub")) for w in (words[0], words[-1]))


def is_margin(text: str) -> bool:
    """Whether it labels a sum along the edge of a table of regions."""
    return is_total(text) or fold(text) in _MARGINS


def natural_order(text: str) -> tuple[list[str], str]:
    """A sort key that puts 2 before 10."""
    return [part.zfill(40) if part.isdigit() else part for part in re.split(r"(\d+)", text)], text


def is_text(column: pa.Array) -> bool:
    return bool(pa.types.is_string(column.type) or pa.types.is_large_string(column.type))


def distinct(column: pa.Array) -> tuple[list[str], Ints]:
    """A column's values as clean text, and each row's position among them."""
    nested = pa.types.is_nested(column.type) or isinstance(column, pa.ExtensionArray)
    if nested or pa.types.is_null(column.type):
        column = pa.array(texts(column), pa.string())
    encoded = pc.dictionary_encode(column, null_encoding="encode")
    return texts(encoded.dictionary), np.asarray(encoded.indices, dtype=np.int64)


def texts(column: pa.Array) -> list[str]:
    if pa.types.is_float32(column.type):  # Widened as it is, 3.01 would be 3.009999990463257.
        column = column.cast(pa.string()).cast(pa.float64())
    elif pa.types.is_timestamp(column.type) or pa.types.is_date(column.type):
        # Python has no dates past the year 9999, and no nanoseconds.
        column = pc.replace_substring_regex(column.cast(pa.string()), r"\.0+$", "")
    return [clean(value) for value in column.to_pylist()]
