"""Which region a cell names."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache

from ..tally import MISSING, OUTSIDE
from .text import bare, fold, is_absent, is_number, value_key


class RegionIndex:
    """Tries ever looser spellings of the ids, then the names. A key that two share matches none."""

    def __init__(self, ids: Sequence[str], names: Sequence[str] | None = None) -> None:
        self._ids = ids
        # An unknown id must not land in the region whose name happens to be that number.
        self._names = ["" if is_number(name) else name for name in names or ()]
        self._exact = {region_id: row for row, region_id in enumerate(ids)}
        self._find_loosely = lru_cache(maxsize=2**19)(self._search)

    def find(self, text: str) -> int:
        """The region's row, MISSING or OUTSIDE."""
        return self._exact[text] if text in self._exact else self._find_loosely(text)

    def _search(self, text: str) -> int:
        if is_absent(text):
            return MISSING
        for key, rows in self._tiers:
            if (row := rows.get(key(text))) is not None:
                return row
        if re.fullmatch(r"\d{14,15}", text):
            # A US census block, as in LODES, starts with the id of its block group and tract.
            return max(self.find(text.zfill(15)[:digits]) for digits in (12, 11))
        return OUTSIDE

    @cached_property
    def _tiers(self) -> list[tuple[Callable[[str], str], dict[str, int]]]:
        tiers: list[tuple[Callable[[str], str], dict[str, int]]] = []
        for key, texts in (
            (fold, self._ids),
            (_number, self._ids),
            (fold, self._names),
            (_letters, self._ids),
            (_letters, self._names),
        ):
            rows: dict[str, int] = {}
            for row, spelling in enumerate(map(key, texts)):
                if spelling:
                    rows[spelling] = OUTSIDE if spelling in rows else row
            tiers.append((key, rows))
        return tiers


def _number(text: str) -> str:
    """Tables of the US census put a summary level before the id: 1400000US06075010100."""
    return value_key(re.sub(r"^\d{5,7}US", "", text))


def _letters(text: str) -> str:
    """Makes O'Hare and OHARE one. Among digits punctuation counts: 1-12 is not 11-2."""
    return "" if sum(map(str.isdigit, text)) > 1 or is_number(text) else bare(text)
