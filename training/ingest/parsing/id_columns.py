"""Spellings of ids that no cell can prove alone, and so are decided for a whole column."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import lru_cache, partial

import numpy as np
import pyarrow as pa

from eupas.model.arrays import Ints
from eupas.model.errors import EupasError

from ..tally import OUTSIDE
from .cells import Cells
from .ids import RegionIndex, code_and_name
from .text import bare, distinct, is_absent

Finder = Callable[[str], int]

_LABEL = (
    r"((?:census |police |council |community |taxi )?(?:tract|ward|district|precinct|beat|sector"
    r"|zone|area|region|zip|zip code|zcta5?|taz|distrito|bezirk|arrondissement))"
)
_LABELLED = re.compile(rf"(?i){_LABEL}[ #_-]*(?:no\.? ?)?(\d[\d.]*)|(\d+)(?:st|nd|rd|th)? {_LABEL}")
_TRACT = re.compile(r"\d{1,4}(\.\d\d?)?")


class IdColumn:
    """Finds the regions of one column's cells. Most columns are never read a second time."""

    def __init__(self, index: RegionIndex, cells: Cells, name: str) -> None:
        self._index, self._cells, self._name = index, cells, name
        self._scales, self._fallbacks = _spellings(index)
        self._find: Finder | None = None

    def find(self, texts: Sequence[str]) -> Ints:
        found = list(map(self._find or self._index.find, texts))
        if not self._find and any(map(self._is_doubtful, texts, found)):
            self._find = self._decide(self._cells.evidence(self._name, _texts))
            return self.find(texts)
        return np.array(found, dtype=np.int64)

    def _is_doubtful(self, text: str, row: int) -> bool:
        if row != OUTSIDE:
            return _is_padded(self._index, text, row) or any(
                0 <= find(text) != row for find in self._scales
            )
        number = _labelled(text)[1]
        return any(
            find(number) >= 0 for find in (self._index.find, *self._scales, *self._fallbacks)
        )

    def _decide(self, texts: set[str]) -> Finder:
        index, labels = self._index, defaultdict(set)
        for label, number in map(_labelled, texts):
            if label and any(find(number) >= 0 for find in (index.find, *self._scales)):
                labels[label].add(number)
        # Beside plain ids, District 3 may be a subtotal, and a block group a part of a tract.
        unmatched = all(index.find(text) < 0 for text in texts)
        own = [label for label in labels if bare(label.split()[-1]) in bare(self._name)]
        kept = own or (list(labels) if unmatched else [])
        if len(kept) > 1:
            raise self._unclear(f"it names areas of several kinds, {' and '.join(sorted(kept))}")
        numbers = {
            text: number if label in kept and index.find(text) < 0 else text
            for text, (label, number) in zip(texts, map(_labelled, texts), strict=True)
        }
        finders = (index.find, *self._scales, *(self._fallbacks if unmatched else ()))
        options = [{text: find(number) for text, number in numbers.items()} for find in finders]
        reach = [len({row for row in rows.values() if row >= 0}) for rows in options]
        best, *tied = (rows for rows, n in zip(options, reach, strict=True) if n == max(reach))
        for rows in tied:
            for text in sorted(t for t in texts if 0 <= rows[t] != best[t] >= 0):
                either = f"{index.ids[best[text]]!r} or {index.ids[rows[text]]!r}"
                raise self._unclear(f"{text!r} may be the tract {either}")
        # Beside 1.2, 1.10 is the tenth part of area 1, and not 1.1.
        short = any(re.fullmatch(r"\d+\.[1-9]", t) for t in texts)
        for text in [t for t in texts if _is_padded(index, t, best[t])]:
            region = index.ids[best[text]]
            if region in texts or (short and len(text) > len(region)):
                best[text] = OUTSIDE
        named = {
            t: parts["code"] for t in texts if index.find(t) < 0 and (parts := code_and_name(t))
        }
        codes = Counter(row for row, _ in {(best[t], code) for t, code in named.items()})
        for text in sorted(t for t in named if best[t] >= 0 and codes[best[t]] > 1):
            raise self._unclear(f"{text!r} shares its name with an area of another code")
        return lambda text: best[text] if not is_absent(text) else index.find(text)

    def _unclear(self, why: str) -> EupasError:
        return EupasError(
            f"In column {self._name!r} of {self._cells.sheet.name}, {why}. Write the ids as the "
            "regions file does, or choose another `id` under [regions]."
        )


@lru_cache(maxsize=4)
def _spellings(index: RegionIndex) -> tuple[list[Finder], list[Finder]]:
    """Those that vie with the ids as written, and those for a column in which none is found."""
    ids, scales, fallbacks = index.ids, list[Finder](), list[Finder]()
    # The US census names tract 000301 as 3.01, and 010000 as 100.
    round_ids = sum(i.endswith("00") for i in ids)
    if index.widths == {6} or (
        index.widths and max(index.widths) <= 6 and 4 * round_ids > len(ids)
    ):
        scales.append(partial(_tract_by_name, index))
    if all(map(_TRACT.fullmatch, ids)):
        scales.append(partial(_tract_by_code, index, not index.widths))
    if index.widths in ({11}, {10}):
        fallbacks.append(partial(_tract_of_block_group, index))
    if not any(re.search(r"\d", i) for i in ids):
        fallbacks.append(partial(_by_name, index))
    elif len({_labelled(i)[0] for i in ids}) == 1 and _labelled(ids[0])[0]:
        fallbacks.append(RegionIndex([_labelled(i)[1] for i in ids]).find)
    return scales, fallbacks


def _is_padded(index: RegionIndex, text: str, row: int) -> bool:
    """Whether a cell and its region's id differ only in the zeros that end a fraction."""
    if row < 0 or "." not in text or text == index.ids[row]:
        return False
    return text.rstrip("0") == index.ids[row].rstrip("0")


def _tract_by_name(index: RegionIndex, text: str) -> int:
    return index.find(f"{Decimal(text) * 100:.0f}") if _TRACT.fullmatch(text) else OUTSIDE


def _tract_by_code(index: RegionIndex, decimals: bool, text: str) -> int:
    """Regions that are whole numbers may be wards, so only a code of all six digits is taken."""
    is_code = text.isdecimal() and (len(text) == 6 or (decimals and 3 <= len(text) < 6))
    return index.find(f"{text[:-2]}.{text[-2:]}") if is_code else OUTSIDE


def _tract_of_block_group(index: RegionIndex, text: str) -> int:
    parts = re.fullmatch(r"(?:1500000US)?(\d{10,11})\d", text)
    return index.find(parts[1]) if parts else OUTSIDE


def _by_name(index: RegionIndex, text: str) -> int:
    return index.find(parts["name"]) if (parts := code_and_name(text)) else OUTSIDE


def _labelled(text: str) -> tuple[str, str]:
    """The kind of area and the number in Ward 3 or 3rd Ward. Any other text has no kind."""
    if parts := _LABELLED.fullmatch(text):
        return (parts[1] or parts[4]).lower(), parts[2] or parts[3]
    return "", text


def _texts(column: pa.Array) -> set[str]:
    return set(distinct(column)[0])
