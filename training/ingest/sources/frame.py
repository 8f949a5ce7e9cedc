"""A pandas or geopandas frame as a source."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd
from pandas.api.types import is_integer_dtype

from ..readers.frame import column_name, frame_sheet
from ..readers.sheet import Sheet
from ..spec import ReadOptions
from .memory import OpenSheet
from .source import Part, renamed

INDEX = "index"


@dataclass(frozen=True, eq=False)
class FrameSource:
    """Each level of the index is a column too, named `index` if it has no name."""

    name: str
    frame: pd.DataFrame
    shows_row_numbers: bool = False
    """An unnamed index of integers is hidden unless this is set, since it rarely means anything."""

    @cached_property
    def with_row_numbers(self) -> "FrameSource":
        return replace(self, shows_row_numbers=True) if self.has_row_numbers else self

    @property
    def has_row_numbers(self) -> bool:
        index = self.frame.index
        return index.nlevels == 1 and index.name is None and is_integer_dtype(index.dtype)

    @cached_property
    def levels(self) -> list[str]:
        """The column that holds each level of the index."""
        frame, own = self.frame, list(map(column_name, self.frame.columns))
        names: list[str] = []
        for level, label in enumerate(frame.index.names):
            name = column_name(label) or INDEX
            # As `set_index(drop=False)` leaves it.
            kept = own.count(name) == 1 and frame.index.get_level_values(level).equals(
                pd.Index(frame.iloc[:, own.index(name)])
            )
            while not kept and name in (*own, *names):
                name = INDEX if label is not None and INDEX not in (name, *own) else f"{name}_"
            names.append(name)
        return names

    @cached_property
    def columns(self) -> list[tuple[str, pd.Series]]:
        own = [(column_name(label), values) for label, values in self.frame.items()]
        if self.has_row_numbers and not self.shows_row_numbers:
            return own
        index, taken = self.frame.index, {name for name, _ in own}
        levels = [(n, pd.Series(index.get_level_values(i))) for i, n in enumerate(self.levels)]
        return [(name, values) for name, values in levels if name not in taken] + own

    @cached_property
    def sheet(self) -> Sheet:
        # Looked up on the class, since a plain frame would offer a column of that name.
        active = hasattr(type(self.frame), "active_geometry_name")
        geometry = column_name(self.frame.active_geometry_name) if active else None
        return frame_sheet(self.name, self.columns, geometry)

    def sizes(self) -> list[int]:
        return [32 * len(self.frame)]

    def open(self, options: ReadOptions) -> Iterator[Part]:
        yield OpenSheet(renamed(self.sheet, options.rename))
