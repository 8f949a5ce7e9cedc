"""The counts that an attacker may touch, and how far each may move."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import torch
from torch import Generator, Tensor

from ..data.city import TRIPS, City
from ..data.counts import Counts

MAX_PHANTOM_PAIRS = 250_000
MIN_PHANTOM_PARTNERS = 16


@dataclass(frozen=True)
class Cells(ABC):
    """All D cells of some data as one vector, called a point."""

    clean: Tensor
    """[D]."""
    inside: Tensor
    """[D], true for the cells that may change."""

    @cached_property
    def floor(self) -> Tensor:
        """[D]."""
        return torch.zeros_like(self.clean)

    @cached_property
    def record(self) -> Tensor:
        """[D], the size of one record."""
        return torch.ones_like(self.clean)

    @property
    @abstractmethod
    def blocks(self) -> tuple[int, ...]:
        """[R, F]: a search without gradients moves F blocks of cells for each of R losses."""

    @abstractmethod
    def following(self, directions: Tensor) -> Tensor:
        """The corner of a budget that follows a direction for each block."""

    def budget(self, epsilon: float, slack: float) -> "Budget":
        reach = (epsilon * self.clean.abs() + slack * self.record) * self.inside
        return Budget(self.clean, reach.minimum(self.clean - self.floor), reach)


@dataclass(frozen=True)
class Scope(Cells):
    """The cells of the counts: the trips, then each table."""

    counts: Counts
    """The clean counts, with a zero for every pair that may gain phantom trips."""
    tables: dict[str, slice]
    """The cells of each table that may change."""
    sampled: bool
    """The city is too large to open every pair of regions to phantom trips."""

    @classmethod
    def of(
        cls,
        city: City,
        counts: Counts,
        tables: Sequence[str] | None,
        region_ids: Sequence[str] | None,
        phantoms: Generator | None,
    ) -> "Scope":
        """None means all tables, all regions, and no phantom trips."""
        n, tables = len(city), tables or list(counts.values)
        rows = torch.tensor(sorted({city.row(region_id) for region_id in region_ids or city.ids}))
        sampled = False
        if phantoms is not None and TRIPS in tables:
            each = max(MIN_PHANTOM_PARTNERS, MAX_PHANTOM_PAIRS // len(rows))
            sampled = each < n
            others = (
                torch.randint(n, (len(rows), each), generator=phantoms)
                if sampled
                else torch.arange(n).expand(len(rows), n)
            )
            ends = torch.stack([rows[:, None].expand_as(others), others])
            counts = counts.with_pairs(ends, ends.flip(0))
        chosen = torch.isin(torch.arange(n), rows).to(counts.pairs.device)
        inside, spans, start = [], {}, 0
        for name, values in counts.values.items():
            cells = chosen[counts.pairs].any(dim=0) if name == TRIPS else chosen[:, None]
            inside.append((cells & counts.known(name)).flatten() & (name in tables))
            if name in tables:
                spans[name] = slice(start, start + values.numel())
            start += values.numel()
        clean = torch.cat([values.flatten() for values in counts.values.values()])
        return cls(clean, torch.cat(inside), counts, spans, sampled)

    @cached_property
    def floor(self) -> Tensor:
        """[D]."""
        return self._flat(self.counts.floor)

    @cached_property
    def record(self) -> Tensor:
        """[D], the size of one record: 1, or for an attribute a tenth of its spread."""
        counts = self.counts
        return self._flat(
            lambda name: (
                counts.values[name].std(0) / 10
                if counts.are_attributes(name)
                else self.clean.new_ones(())
            )
        )

    def _flat(self, of: Callable[[str], Tensor]) -> Tensor:
        values = self.counts.values
        return torch.cat([of(name).expand_as(x).flatten() for name, x in values.items()])

    def counts_at(self, point: Tensor) -> Counts:
        clean = self.counts.values
        parts = torch.split(point, [values.numel() for values in clean.values()])
        values = {name: part.view_as(clean[name]) for name, part in zip(clean, parts, strict=True)}
        return replace(self.counts, values=values)

    def only(self, table: str, point: Tensor) -> Tensor:
        """The point with its changes to every other table undone."""
        kept = self.clean.clone()
        kept[self.tables[table]] = point[self.tables[table]]
        return kept

    @property
    def blocks(self) -> tuple[int, ...]:
        """Each region's departures, arrivals, then each category."""
        return self.counts.profiles().shape

    def following(self, directions: Tensor) -> Tensor:
        counts = self.counts
        widths = {name: counts.profile(name).shape[1] for name in counts.values}
        parts = dict(
            zip(widths, torch.split(directions, list(widths.values()), dim=1), strict=True)
        )
        if TRIPS in parts:
            parts[TRIPS] = parts[TRIPS][counts.pairs[0], 0] + parts[TRIPS][counts.pairs[1], 1]
        return torch.cat([part.flatten() for part in parts.values()]).sign()


@dataclass(frozen=True)
class Budget:
    """A box around the clean point. Attacks move a position in it, from -1 to 1 in each cell."""

    clean: Tensor
    down: Tensor
    up: Tensor

    def at(self, position: Tensor) -> Tensor:
        return self.clean + position.clamp(-1, 1) * torch.where(position > 0, self.up, self.down)

    def corner(self, generator: Generator) -> Tensor:
        """A random position at which every cell has moved as far as it may."""
        return (2.0 * torch.randint(2, self.clean.shape, generator=generator) - 1).to(self.clean)
