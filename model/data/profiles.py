"""Every region's counts side by side: its trips out and in, then each table's categories."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..schemas.prediction import DIRECTIONS
from .city import TRIPS, City


@dataclass(frozen=True)
class Profiles:
    columns: list[tuple[str, str]]
    """The table and category of each column."""
    counts: Floats
    """[N, F]."""

    @classmethod
    def of(cls, city: City) -> "Profiles":
        columns = [(TRIPS, direction) for direction in DIRECTIONS]
        columns += [(name, c) for name, table in city.tables.items() for c in table.categories]
        ends = [city.trips.sum(axis=1), city.trips.sum(axis=0)]
        return cls(columns, np.column_stack(ends + [t.counts for t in city.tables.values()]))
