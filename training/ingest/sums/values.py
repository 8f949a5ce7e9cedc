"""One value for each region."""

import numpy as np

from .sum import Placed


class ValueRange:
    """The least and the greatest amount in each region, or NaN."""

    columns = ()

    def __init__(self, regions: int) -> None:
        self.least, self.most = np.full((2, regions), np.nan)

    def add(self, placed: Placed) -> None:
        np.fmin.at(self.least, placed.regions[0], np.asarray(placed.amounts))
        np.fmax.at(self.most, placed.regions[0], np.asarray(placed.amounts))
