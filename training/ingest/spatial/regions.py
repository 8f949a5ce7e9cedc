"""A city's regions, and the ways to find one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from eupas.model.arrays import Array
from eupas.model.errors import EupasError

from ..parsing.ids import RegionIndex
from .grid import Grid, GridLocator
from .locator import Locator

AnyLocator = Locator | GridLocator


@dataclass(frozen=True, eq=False)
class Regions:
    """Sorted by id, so that the order of the file does not matter."""

    ids: tuple[str, ...]
    names: tuple[str, ...] | None = None
    wkb: Array | None = None
    merged: Sequence[str] = ()
    repaired: Sequence[str] = ()
    file: str = "the regions file"
    notes: Sequence[str] = ()
    are_cells: bool = False
    """Cut from a boundary, which those along it overhang."""
    grid: Grid | None = None

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def index(self) -> RegionIndex:
        return RegionIndex(self.ids, self.names)

    @cached_property
    def locator(self) -> AnyLocator:
        if self.wkb is None:
            raise EupasError(
                "Coordinates cannot be placed, since the regions have no polygons. "
                "Give a column of region ids as the place, or a regions file with polygons."
            )
        return GridLocator(self.grid, self.wkb) if self.grid else Locator(self.wkb)
