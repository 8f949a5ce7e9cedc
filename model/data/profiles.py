"""Every region's counts side by side: its trips out and in, then each table's categories."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from .city import City


@dataclass(frozen=True)
class Profiles:
    columns: list[tuple[str, str]]
    """The table and category of each column."""
    counts: Floats
    """[N, F]."""

    @classmethod
    def of(cls, city: City) -> "Profiles":
        tables = city.profiles
        columns = [(name, c) for name, table in tables.items() for c in table.categories]
        return cls(columns, np.hstack([table.counts for table in tables.values()]))
