"""A city's counts as tensors: all that a scenario or an attacker can change."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor

from .city import TRIPS, City


@dataclass(frozen=True, eq=False)
class Counts:
    pairs: Tensor
    """[2, E], origin and destination. Each pair occurs once, in any order."""
    values: dict[str, Tensor]
    """[E] under `TRIPS`, and [N, C] under each table's name."""

    @classmethod
    def of(cls, city: City, device: torch.device) -> Self:
        trips = city.trips.tocoo()
        arrays = {TRIPS: trips.data} | {name: t.counts for name, t in city.tables.items()}
        return cls(
            torch.tensor(np.stack(trips.coords), dtype=torch.long, device=device),
            {k: torch.tensor(v, dtype=torch.float32, device=device) for k, v in arrays.items()},
        )

    @property
    def trips(self) -> Tensor:
        return self.values[TRIPS]

    @property
    def tables(self) -> list[Tensor]:
        return [counts for name, counts in self.values.items() if name != TRIPS]

    @property
    def regions(self) -> int:
        return len(self.tables[0])
