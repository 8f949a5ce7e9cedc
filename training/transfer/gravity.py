"""The trips that volume and distance alone would give: a doubly constrained gravity model.

What it leaves unexplained tells which regions' people go to the same places, wherever they live.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import torch
from torch import Tensor

from eupas.model.data.city import City
from eupas.model.data.counts import Counts
from eupas.model.features.scalers import thinned

_CELLS = 2**23
"""Regions times destinations. A city of over 2,896 regions keeps only its busiest destinations."""
_BANDS_KM = np.geomspace(0.5, 40, 14)
_ROUNDS = 20


@dataclass(frozen=True, eq=False)
class Gravity:
    hubs: Tensor
    """[S], the destinations."""
    trips: Tensor
    km: Tensor | None
    """[N, S] each."""

    @classmethod
    def of(cls, city: City, counts: Counts, thin: float) -> Self:
        busiest = np.argsort(-city.trips.sum(axis=0), stable=True)[: _CELLS // len(city)]
        hubs, km = counts.pairs.new_tensor(busiest), None
        if city.geography:
            centres, areas = map(counts.tensor, (city.geography.centres, city.geography.areas))
            km = torch.cdist(centres, centres[hubs], compute_mode="donot_use_mm_for_euclid_dist")
            km[hubs, torch.arange(len(hubs)).to(hubs)] = areas[hubs].sqrt() / 2
            km += 1e-3
        return cls(hubs, thinned(counts.tensor(city.trips[:, busiest].toarray()), thin), km)

    @cached_property
    def away(self) -> Tensor:
        """[N, S], false where origin and destination are one region."""
        return torch.arange(len(self.trips)).to(self.hubs)[:, None] != self.hubs

    def expected(self) -> Tensor:
        """[N, S], by iterative proportional fitting to origins, destinations and distance bands."""
        trips, fitted = self.trips * self.away, self.away.float()
        km = torch.zeros_like(trips) if self.km is None else self.km
        bands = torch.bucketize(km, km.new_tensor(_BANDS_KM)).flatten()

        def by_band(x: Tensor) -> Tensor:
            return torch.bincount(bands, x.flatten().double()).float()

        wanted = trips.sum(1, keepdim=True), trips.sum(0), by_band(trips)
        for _ in range(_ROUNDS):
            fitted *= wanted[0] / fitted.sum(1, keepdim=True).clamp(min=1e-9)
            fitted *= wanted[1] / fitted.sum(0).clamp(min=1e-9)
            fitted *= (wanted[2] / by_band(fitted).clamp(min=1e-9))[bands].view_as(fitted)
        return fitted
