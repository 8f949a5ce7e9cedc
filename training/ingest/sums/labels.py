"""Rows, or their amounts, added up by region and label."""

from collections import Counter, defaultdict
from collections.abc import Callable

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from eupas.model.arrays import Ints
from eupas.model.errors import EupasError

from ..limits import MAX_CATEGORIES
from ..parsing.text import distinct, fold, is_absent, natural_order, whole
from .sparse import SparseSums
from .sum import Placed

BLANK = "(blank)"
"""The category of a place that has none. It is still a place, and volume is much of the signal."""


class Labels:
    """Gives each label a slot, which its spellings share."""

    def __init__(self) -> None:
        self._slots: dict[str, int] = {}
        self._spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def __len__(self) -> int:
        return len(self._slots)

    def slots(self, column: pa.Array) -> Ints:
        texts, codes = distinct(column)
        slots = []
        for text, rows in zip(texts, np.bincount(codes), strict=True):
            label = BLANK if is_absent(text) else whole(text)
            self._spellings[fold(label)][label] += rows
            slots.append(self._slots.setdefault(fold(label), len(self)))
        return np.array(slots, dtype=np.int64)[codes]

    @property
    def blank(self) -> int:
        """The slot of rows with no label, or -1."""
        return self._slots.get(BLANK, -1)

    def sorted(self) -> dict[str, int]:
        """Each label in its commonest spelling, with its slot."""
        spellings = self._spellings
        return {
            max(sorted(spellings[key]), key=spellings[key].__getitem__): self._slots[key]
            for key in sorted(self._slots, key=natural_order)
        }


class LabelCounts:
    """With no `column`, a row's label is the name of the column that holds its amount."""

    def __init__(
        self, regions: int, column: str | None, limit: Callable[[], int] = lambda: MAX_CATEGORIES
    ) -> None:
        self.columns = [column] if column else []
        self._column, self._limit = column, limit
        self._sums, self._labels = SparseSums(regions, MAX_CATEGORIES), Labels()

    def __len__(self) -> int:
        return len(self._labels)

    def add(self, placed: Placed) -> None:
        if self._column:
            labels = placed.rows(self.columns)[self._column]
        else:
            labels = pa.repeat(placed.amount_column, len(placed.regions[0]))
        slots = self._labels.slots(labels)
        if len(self) > (limit := self._limit()):
            raise EupasError(
                f"{self._column or 'categories'!r} has more categories than the limit of {limit:,} "
                "for this city. Choose a column of broader kinds, or keep some with `where`."
            )
        self._sums.add(placed.regions[0], slots, placed.amounts)

    def total(self) -> tuple[tuple[str, ...], csr_array]:
        """The sorted labels, and their counts in each region."""
        labels = self._labels.sorted()
        return tuple(labels), self._sums.total()[:, list(labels.values())]
