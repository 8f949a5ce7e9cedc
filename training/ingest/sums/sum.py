"""What a scan hands to a sum."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import pyarrow as pa

from eupas.model.arrays import Array, Floats, Ints

from ..parsing.cells import Cells


@dataclass(frozen=True)
class Placed:
    """The rows of a batch that pass `where`, and have a region for each place."""

    regions: list[Ints]
    """For each place of the query."""
    amounts: Floats | None
    """None where each row counts as one."""
    amount_column: str | None
    withheld: Ints
    """For each row of `batch`, its region if it lacks only its number. Negative otherwise."""
    cells: Cells
    """Reads numbers and days by the conventions of the rows' sheet."""
    batch: pa.RecordBatch
    kept: Array

    def rows(self, columns: Sequence[str]) -> pa.RecordBatch:
        return self.batch.select(list(columns)).filter(self.kept)

    def filter(self, mask: Array) -> "Placed":
        if mask.all():
            return self
        kept = self.kept.copy()
        kept[self.kept] = mask
        amounts = None if self.amounts is None else self.amounts[mask]
        return replace(self, regions=[r[mask] for r in self.regions], amounts=amounts, kept=kept)


class Sum(Protocol):
    """Its result must not depend on the order of the rows, or on where batches end."""

    @property
    def columns(self) -> Sequence[str]:
        """Those that it takes from `Placed.rows`."""

    def add(self, placed: Placed) -> None: ...
