"""Which names of inputs and targets are the same in two cities."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

_NUMBERED = re.compile(r"(\D*?)\d{1,3}")


def key(name: str) -> str:
    """Letter case, accents and the marks between words do not count."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name)).casefold()
    # Between digits a mark does count: ages 1-15 are not ages 11-5.
    return re.sub(r"(?<!\d)[\s_./'-]+|[\s_./'-]+(?!\d)", "", re.sub(r"[\s_-]+", "_", plain))


def keys(names: Sequence[str]) -> list[str | None]:
    """None for a name that could mean anything elsewhere, or that another of these also has.

    That is a bare number, or one of a series such as `type 1` and `type 2`.
    """
    found = [key(name) for name in names]
    stems = [match[1] if (match := _NUMBERED.fullmatch(name)) else None for name in found]
    same, series = Counter(found), Counter(filter(None, stems))
    return [
        name if same[name] == 1 and any(map(str.isalpha, name)) and series[stem or ""] < 2 else None
        for name, stem in zip(found, stems, strict=True)
    ]


def of_total(table: str) -> str:
    return f"total of {key(table)}"


def of_column(table: str, column: str) -> str:
    """From the column's key. No key has a space, so none of these names can be another's."""
    return f"{key(table)} / {column}"
