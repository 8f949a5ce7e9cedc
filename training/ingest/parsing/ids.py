"""Which region a cell names."""

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Sequence
from decimal import Decimal
from functools import cached_property, lru_cache

from ..tally import MISSING, OUTSIDE
from .text import bare, fold, is_absent, is_number, value_key

_ROUNDED = re.compile(r"\d\.\d{1,20}[eE]\+?\d\d?")
_ZIP_PLUS_FOUR = re.compile(r"(\d{3,5})[- ](?:\d{4})?|(\d{4,5})\d{4}")
_CODE = r"(?P<code>[\w./-]*\d\w*)"
_CODE_AND_NAME = (
    re.compile(rf"\(?{_CODE}\)?(?P<gap>\s*[:|,_-]?\s+|[:|_-])(?P<name>.*[^\W\d_].*)"),
    re.compile(rf"(?P<name>.*?[^\W\d_].*?)(?P<gap>\s*[(\[]|\s*[:|,-]\s+){_CODE}[)\]]?"),
)


class RegionIndex:
    """Tries ever looser spellings of the ids, then the names. A key that two share matches none."""

    def __init__(self, ids: Sequence[str], names: Sequence[str] | None = None) -> None:
        self.ids = ids
        # An unknown id must not land in the region whose name happens to be that number.
        self._names = ["" if is_number(name) else name for name in names or ()]
        self._exact = {region_id: row for row, region_id in enumerate(ids)}
        self._find_loosely = lru_cache(maxsize=2**19)(self._search)

    def find(self, text: str) -> int:
        """The region's row, MISSING or OUTSIDE."""
        return self._exact[text] if text in self._exact else self._find_loosely(text)

    @cached_property
    def widths(self) -> Collection[int]:
        """The lengths of the ids, if all are digits."""
        return set(map(len, self.ids)) if all(map(str.isdecimal, self.ids)) else set()

    def _search(self, text: str) -> int:
        if is_absent(text):
            return MISSING
        # These keep a spreadsheet from dropping zeros.
        text = re.sub(r"""^(?:="(.*)"|'(\d+)'?)$""", r"\1\2", text)
        if _ROUNDED.fullmatch(text) and not self._is_precise(Decimal(text)):
            return OUTSIDE
        if (row := self._whole(text)) is not None:
            return row
        if re.fullmatch(r"\d{14,15}", text):
            # A US census block, as in LODES, starts with the id of its block group and tract.
            return max(self.find(text.zfill(15)[:digits]) for digits in (12, 11))
        if (parts := _ZIP_PLUS_FOUR.fullmatch(text)) and (
            self.widths == {5} or (self.widths == {4} and len(text) == 10)
        ):
            return self.find(parts[1] or parts[2])
        return self._by_code_and_name(text)

    def _whole(self, text: str) -> int | None:
        if text in self._exact:
            return self._exact[text]
        return next((rows[k] for key, rows in self._tiers if (k := key(text)) in rows), None)

    def _is_precise(self, number: Decimal) -> bool:
        """A spreadsheet saves 17031100400 as 1.70311E+10, which may spell another region's id."""
        last_digit = 10 ** int(number.as_tuple().exponent)
        near = bisect_left(self._numbers, number + Decimal(last_digit) / 2)
        return near - bisect_left(self._numbers, number - Decimal(last_digit) / 2) <= 1

    @cached_property
    def _numbers(self) -> list[int]:
        return sorted(int(i) for i in self.ids if i.isdecimal() and len(i) < 40)

    def _by_code_and_name(self, text: str) -> int:
        """By the code alone, since a name recurs in other cities. The name must not gainsay it."""
        if not (parts := code_and_name(text)):
            return OUTSIDE
        row, named = self._whole(parts["code"]), self._whole(parts["name"])
        if row is None or row < 0:
            return OUTSIDE
        if self._names and _letters(self._names[row]) == _letters(parts["name"]):
            return row
        # 12 Oak Street is not region 12, and nor is 12 - Oak if that has another name.
        long_code = len(parts["code"]) > 4 and not parts["code"].isdecimal()
        apart = parts["gap"].strip() and (len(parts["code"]) > 4 or not any(self._names))
        another = named is not None or any(map(self._is_id, re.findall(r"\w+", parts["name"])))
        return row if (long_code or apart) and not another else OUTSIDE

    def _is_id(self, word: str) -> bool:
        return word in self._exact and not word.isdecimal()

    @cached_property
    def _tiers(self) -> list[tuple[Callable[[str], str], dict[str, int]]]:
        tiers: list[tuple[Callable[[str], str], dict[str, int]]] = []
        for key, texts in (
            (fold, self.ids),
            (_number, self.ids),
            (fold, self._names),
            (_letters, self.ids),
            (_letters, self._names),
        ):
            rows: dict[str, int] = {}
            for row, spelling in enumerate(map(key, texts)):
                if spelling:
                    rows[spelling] = OUTSIDE if spelling in rows else row
            tiers.append((key, rows))
        return tiers


def code_and_name(text: str) -> re.Match[str] | None:
    """Of a cell like "E05000026 : Abbey" or "Abbey (E05000026)"."""
    found = (form.fullmatch(text) for form in _CODE_AND_NAME if len(text) < 120)
    return next(filter(None, found), None)


def _number(text: str) -> str:
    """Without the ending of 3rd, or the summary level that starts 1400000US06075010100."""
    return value_key(re.sub(r"^\d{3}\w{2,4}US(?=\d)|(?<=\d)(?i:st|nd|rd|th)$", "", text))


def _letters(text: str) -> str:
    """Makes O'Hare and OHARE one, and MN-01 and MN01. Between digits a gap counts: 1-12, 11-2."""
    if is_number(text) or not any(map(str.isalpha, text)):
        return ""
    return "-".join(map(bare, re.split(r"(?<=\d)[\W_]+(?=\d)", text)))
