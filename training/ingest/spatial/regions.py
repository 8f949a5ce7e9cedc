"""A city's regions, and the ways to find one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from eupas.model.arrays import Array
from eupas.model.errors import EupasError

from ..parsing.ids import RegionIndex
from .locator import Locator


@dataclass(frozen=True, eq=False)
class Regions:
    """Sorted by id, so that the order of the file does not matter."""

    ids: tuple[str, ...]
    names: tuple[str, ...] | None = None
    shapes: Array | None = None
    merged: Sequence[str] = ()
    repaired: Sequence[str] = ()
    file: str = "the regions file"
    notes: Sequence[str] = ()

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def index(self) -> RegionIndex:
        return RegionIndex(self.ids, self.names)

    @cached_property
    def locator(self) -> Locator:
        if self.shapes is None:
            raise EupasError(
                "Coordinates cannot be placed, since the regions have no polygons. "
                "Give a column of region ids as the place, or a regions file with polygons."
            )
        return Locator(self.shapes)
