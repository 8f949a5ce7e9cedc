"""Every region's inputs side by side: its trips out and in, each category, its attributes."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Floats
from .city import City


@dataclass(frozen=True)
class Profiles:
    columns: list[tuple[str, str]]
    """The table and category of each column."""
    counts: Floats
    """[N, F]."""
    missing: Array
    """[N, F], where the median stands in for an attribute."""

    @classmethod
    def of(cls, city: City) -> "Profiles":
        tables, none = city.profiles.values(), np.zeros((len(city), 0), dtype=bool)
        missing = (
            np.zeros_like(t.counts, bool) if t.missing is None else t.missing for t in tables
        )
        return cls(
            [(name, c) for name, table in city.profiles.items() for c in table.categories],
            np.hstack([none, *(table.counts for table in tables)], dtype=np.float64),
            np.hstack([none, *missing]),
        )
