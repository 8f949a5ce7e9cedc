"""Some regions' counts, with as much of the others' as their features read."""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

from ..data.city import TRIPS
from ..data.counts import Counts
from ..features.sparse import SparseRows


@dataclass(frozen=True, eq=False)
class Excerpt(Counts):
    """The first `whole` regions have all their trips. The others are those trips' other ends."""

    rows: Tensor
    """[n], each region's row in the city."""
    whole: int
    elsewhere: Tensor
    """[n, 2], the departures and arrivals that the features would read of the pairs left out."""
    repeats: Tensor
    """[E], how many of the city's pairs each stands for."""

    def summands(self, values: Tensor) -> Tensor:
        return values * self.repeats

    def profile(self, name: str) -> Tensor:
        own = super().profile(name)
        return own + self.elsewhere if name == TRIPS else own


@dataclass(frozen=True, eq=False)
class CountIndex:
    """A city's counts, from which an excerpt is taken without a pass over all its pairs."""

    counts: Counts
    read: Counts
    """The same as the features read them."""
    by_end: tuple[SparseRows, ...]
    ends: Tensor
    """[N, 2], departures and arrivals, as they are read."""

    @classmethod
    def of(cls, counts: Counts, read: Counts) -> Self:
        pairs, n = counts.pairs, counts.regions
        ends = read.profile(TRIPS) if TRIPS in counts.values else pairs.new_zeros(n, 2)
        return cls(
            counts, read, tuple(SparseRows.of(pairs[e], pairs[1 - e], n) for e in (0, 1)), ends
        )

    def pairs_of(self, rows: Tensor) -> Tensor:
        """The places of the pairs that start or end in these regions."""
        found: Tensor = torch.unique(torch.cat([end.entries(rows) for end in self.by_end]))
        return found

    def excerpt(self, counts: Counts, whole: Tensor, others: Tensor | None = None) -> Excerpt:
        """Of counts that differ from the city's only in `whole`, and have any new pairs last."""
        own, held = self.pairs_of(whole), self.counts.pairs.shape[1]
        chosen = torch.cat([own, torch.arange(held, counts.pairs.shape[1]).to(own)])
        pairs = counts.pairs[:, chosen]
        partners = pairs.flatten() if others is None else torch.cat([pairs.flatten(), others])
        rows = extended(whole, partners)
        pairs = places(rows, counts.regions)[pairs]
        values = {name: x[chosen if name == TRIPS else rows] for name, x in counts.values.items()}
        elsewhere = torch.zeros(len(rows), 2, device=rows.device)
        if TRIPS in values:
            kept = Counts(len(rows), pairs[:, : len(own)], {TRIPS: self.read.trips[own]}, None)
            elsewhere[len(whole) :] = (self.ends[rows] - kept.profile(TRIPS))[len(whole) :].relu()
        missing = None if counts.missing is None else counts.missing[rows]
        repeats = elsewhere.new_ones(len(chosen))
        return Excerpt(len(rows), pairs, values, missing, rows, len(whole), elsewhere, repeats)


def extended(rows: Tensor, more: Tensor) -> Tensor:
    """The rows, and then each of the others that is not among them, once."""
    more = torch.unique(more)
    return torch.cat([rows, more[~torch.isin(more, rows, assume_unique=True)]])


def places(rows: Tensor, regions: int) -> Tensor:
    """[N], each region's place among the rows, or -1."""
    return rows.new_full((regions,), -1).index_put((rows,), torch.arange(len(rows)).to(rows))
