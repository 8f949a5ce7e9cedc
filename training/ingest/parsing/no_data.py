"""What publishers write in place of a figure that is unknown or withheld."""

import re

import numpy as np
import pyarrow as pa

from eupas.model.arrays import Array, Floats

from .numbers import parse_numbers

_NINES = [10.0**digits - 1 for digits in range(3, 13)]
_CERTAIN = [
    *(-nines for nines in _NINES[2:]),
    *(-nines + less for nines in _NINES[2:] for less in (1, 2, 3, 4)),  # -99997
    *(-nines / 9 * digit for nines in _NINES[3:] for digit in range(1, 9)),  # -666666666
    *(-999.9, -999.99, -9999.9, -9999.99, -99999.9, -(2.0**31), 1 - 2.0**31),
]
_USUAL = [-999, -9999]
"""Codes, unless the column has falls of that size, as one of changes may."""
_DOUBTFUL = [
    *(-77, -88, -97, -98, -99, -99.9, -99.99, -777, -888, -997, -998, -7777, -8888, -9997, -9998),
    *(-77777, -88888, -32767, -32768, -1, -9, 999.9, 999.99, 9999.9, 9999.99, *_NINES),
    *_USUAL,
]
"""These may be real figures, unless the rest of their column is nothing like them."""
_EXTREME = 1e20
"""GIS software writes the least or greatest float, or 1e20."""
_MARK = re.compile(r"[^1-8]*|[<>≤≥].*|[\d.,]+\s*[+-]|\d{1,2}\s*(-|to)\s*\d{1,2}")


def is_mark(text: str) -> bool:
    """Whether an unreadable cell, such as REDACTED, <5 or 0000-00-00, stands for no data."""
    return bool(_MARK.fullmatch(text))


def codes(values: Floats) -> tuple[Array, Array]:
    """Which numbers are codes, and which may be."""
    certain, doubtful = np.zeros((2, len(values)), dtype=bool)
    thousands = np.floor(values + 1) / 1000
    odd = np.flatnonzero((values < 0) | (thousands == np.floor(thousands)))
    certain[odd] = np.isin(values[odd], _CERTAIN) | (np.abs(values[odd]) >= _EXTREME)
    doubtful[odd] = np.isin(values[odd], _DOUBTFUL)
    return certain, doubtful


def extremes(column: pa.Array) -> set[float]:
    """The five least and five greatest of a column's figures."""
    values = parse_numbers(column, lambda example: "," if "." in example else ".")
    values = np.fmax(values, parse_numbers(column, lambda example: "." if "." in example else ","))
    figures = np.unique(values[~np.logical_or(*codes(values)) & ~np.isnan(values)])
    return {*figures[:5], *figures[-5:]}


def stand_apart(doubtful: Floats, figures: set[float]) -> Array:
    """Which of some doubtful codes cannot belong among a column's other figures."""
    usual = np.isin(doubtful, _USUAL)
    if len(figures) < 5:
        return usual
    least, second, *_ = sorted(figures)
    # Among small counts, -1 takes back a record.
    negative = np.where(doubtful < -9, least >= 0, least >= 10)
    negative = np.where(usual, (second >= 0) | (least > doubtful / 2), negative)
    return np.where(doubtful < 0, negative, doubtful > 10 * max(map(abs, figures)))
