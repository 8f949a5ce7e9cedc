"""One value for each region."""

from collections import defaultdict

import numpy as np

from eupas.model.arrays import Floats

from .split import Split
from .sum import Placed


class ValueRanges:
    """The least and the greatest amount in each region, or NaN, for each label of a split."""

    def __init__(self, regions: int, split: str | None = None) -> None:
        self._split = Split(split)
        self.columns = self._split.columns
        self._ranges: dict[int, Floats] = defaultdict(lambda: np.full((2, regions), np.nan))

    def add(self, placed: Placed) -> None:
        placed, slots = self._split.labelled(placed)
        for slot in np.unique(slots):
            least, most = self._ranges[slot]
            rows = placed.regions[0][slots == slot], np.asarray(placed.amounts)[slots == slot]
            np.fmin.at(least, *rows)
            np.fmax.at(most, *rows)

    def total(self) -> dict[str, Floats]:
        """[2, N] each."""
        return {label: self._ranges[slot] for label, slot in self._split.labels().items()}
