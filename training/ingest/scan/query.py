"""What a section asks of a scan."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from eupas.model.arrays import Array

from ..spatial.regions import Regions
from ..spec import InputSpec, Place, TargetSpec
from ..sums.sum import Sum


@dataclass(frozen=True)
class Query:
    spec: InputSpec
    places: Sequence[Place]
    sums: Sequence[Sum]
    count: str | None = None
    value: str | None = None
    target: bool = False
    """A target's numbers may be negative or withheld."""
    covered: Array | None = None
    """[N] booleans. Rows in other regions count as outside."""
    wide: Sequence[str] = ()
    """Columns of counts. Each of their cells stands for a row."""
    areas: Sequence[Regions] = ()
    """What each place names, if not the regions."""
    wants: Callable[[Sequence[str]], Sequence[str]] = lambda unused: ()
    """Chooses among a sheet's other columns. Sums get those only if they can be read."""

    @property
    def counts_repeats(self) -> bool:
        """A row that comes twice changes neither a value nor a count of distinct ids."""
        return not (self.value or (isinstance(self.spec, TargetSpec) and self.spec.distinct))

    def placed_in(self, regions: Regions) -> list[tuple[Place, Regions]]:
        return list(zip(self.places, self.areas or [regions] * len(self.places), strict=True))

    @property
    def columns(self) -> list[str]:
        placing = [column for place in self.places for column in place.columns]
        summing = [column for total in self.sums for column in total.columns]
        named = (*placing, self.count, self.value, *summing, *self.wide, *self.spec.where)
        return [column for column in named if column]
