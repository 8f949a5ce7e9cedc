"""A city's counts and attributes as tensors: all that a scenario or an attacker can change."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import torch
from torch import Tensor

from ..arrays import Array
from .city import ATTRIBUTES, TRIPS, City


@dataclass(frozen=True, eq=False)
class Counts:
    regions: int
    pairs: Tensor
    """[2, E], origin and destination. Each pair occurs once, in any order."""
    values: dict[str, Tensor]
    """[E] under `TRIPS`, and [N, C] under each other input's name. Each may be absent."""
    missing: Tensor | None
    """[N, A], in a city with attributes: where the median stands in for one."""

    @classmethod
    def of(cls, city: City, device: torch.device) -> Self:
        trips, missing = city.trips.tocoo(), None
        arrays = {
            name: trips.data if name == TRIPS else t.counts for name, t in city.profiles.items()
        }
        if city.attributes:
            missing = torch.tensor(city.profiles[ATTRIBUTES].missing, device=device)
        return cls(
            len(city),
            torch.tensor(np.stack(trips.coords), dtype=torch.long, device=device),
            {k: torch.tensor(v, dtype=torch.float32, device=device) for k, v in arrays.items()},
            missing,
        )

    @property
    def trips(self) -> Tensor:
        return self.values[TRIPS]

    def tensor(self, array: Array) -> Tensor:
        """On the same device, and of the same type."""
        return torch.tensor(array, dtype=torch.float32, device=self.pairs.device)

    def are_attributes(self, name: str) -> bool:
        """They may be negative or missing. In a city with none, a table may have their name."""
        return name == ATTRIBUTES and self.missing is not None

    def known(self, name: str) -> Tensor:
        """True for each of an input's values but the stand-ins."""
        if name == ATTRIBUTES and self.missing is not None:
            return ~self.missing
        return torch.ones_like(self.values[name], dtype=torch.bool)

    def floor(self, name: str) -> Tensor:
        """The least that an input's values can be. It broadcasts against them."""
        values = self.values[name]
        if not self.are_attributes(name):
            return values.new_zeros(())
        return torch.zeros_like(values[0]).masked_fill((values < 0).any(0), -torch.inf)

    def by_end(self, values: Tensor, end: int) -> Tensor:
        """[N], the sum of values [E] over the pairs that start (0) or end (1) in each region."""
        return values.new_zeros(self.regions).index_add(0, self.pairs[end], self.summands(values))

    def summands(self, values: Tensor) -> Tensor:
        """Values [E] as they enter a sum over pairs."""
        return values

    def profile(self, name: str) -> Tensor:
        """[N, C]: a table's counts, or for trips the departures and arrivals."""
        if name != TRIPS:
            return self.values[name]
        return torch.stack([self.by_end(self.trips, end) for end in (0, 1)], 1)

    def with_pairs(self, origins: Tensor, destinations: Tensor) -> Self:
        """The same counts, with those of the given pairs that they lack appended at zero."""
        n = self.regions
        wanted = torch.unique(origins * n + destinations).to(self.pairs.device)
        new = wanted[~torch.isin(wanted, self.pairs[0] * n + self.pairs[1], assume_unique=True)]
        trips = torch.nn.functional.pad(self.trips, (0, len(new)))
        pairs = torch.cat([self.pairs, torch.stack([new // n, new % n])], dim=1)
        return replace(self, pairs=pairs, values={**self.values, TRIPS: trips})

    def profiles(self) -> Tensor:
        """[N, F], in the order of `Profiles.columns`."""
        return torch.cat([self.profile(name) for name in self.values], 1)
