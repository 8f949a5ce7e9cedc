"""Applies a scenario's edits to the counts, and flags those that deserve doubt."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from ..data.city import DIRECTIONS, TRIPS, City
from ..data.counts import Counts
from ..errors import EupasError
from ..schemas.prediction import Edit, Flag

MAX_COUNT = 1e15
BUSIEST = 10


def apply_edits(city: City, counts: Counts, edits: Sequence[Edit]) -> tuple[Counts, list[Flag]]:
    """The edited counts, and a flag for each edit that removes more than there is."""
    edited = {edit.table for edit in edits}
    floors = {name: counts.floor(name) for name in edited}
    copies = {name: counts.values[name].clone() for name in edited}
    counts = replace(counts, values=counts.values | copies)
    flags = []
    for edit in edits:
        if edit.table == TRIPS:
            counts, cells, mix = _trip_cells(city, counts, edit)
        else:
            cells, mix = _table_cells(city, counts, edit)
        values = counts.values[edit.table].view(-1)
        present = values[cells].double() * (1 if edit.scale is None else edit.scale)
        total, add = float(present.sum()), edit.add or 0
        floor = 0.0
        if counts.are_attributes(edit.table):
            floor = float(floors[edit.table][cells % len(city.attributes)])
        if abs(total + add) > MAX_COUNT:
            raise EupasError(
                f"The scenario takes {edit.table!r} in region {edit.region_id!r} past "
                f"{MAX_COUNT:g}. Use a smaller `add` or `scale`."
            )
        if total + add < floor:
            message = f"There were only {total:,.6g} to remove, so the count stops at zero."
            flags.append(Flag(**edit.model_dump(exclude={"add", "scale"}), message=message))
        shares = present if total else mix if mix.sum() else torch.ones_like(mix)
        values[cells] = (present + add * shares / shares.sum()).clamp(min=floor).to(values.dtype)
    return counts, flags


def edited_profile(city: City, counts: Counts, name: str, row: int) -> Tensor:
    """`counts.profile(name)[row]` of edited counts, without a sum over the whole city's pairs."""
    if name != TRIPS:
        return counts.values[name][row]
    return torch.stack([counts.trips[_pairs_at(city, counts, row, end)].sum() for end in (0, 1)])


def _pairs_at(city: City, counts: Counts, row: int, end: int) -> Tensor:
    """The places of the pairs with this end. The city's own come first, in its matrix's order."""
    trips = city.trips
    own = np.flatnonzero(trips.indices == row) if end else np.arange(*trips.indptr[row : row + 2])
    added = (counts.pairs[end, trips.nnz :] == row).nonzero()[:, 0] + trips.nnz
    return torch.cat([added.new_tensor(own), added])


def _table_cells(city: City, counts: Counts, edit: Edit) -> tuple[Tensor, Tensor]:
    """The flat positions that an edit names, and the city's mix, for a region that has none."""
    table, categories = counts.values[edit.table], city.profiles[edit.table].categories
    columns = torch.arange(len(categories), device=table.device)
    if edit.category is not None:
        columns = columns[[categories.index(edit.category)]]
    return city.row(edit.region_id) * len(categories) + columns, table[:, columns].sum(dim=0)


def _trip_cells(city: City, counts: Counts, edit: Edit) -> tuple[Counts, Tensor, Tensor]:
    """As `_table_cells`. A region with no trips gains pairs to the city's busiest regions."""
    row = city.row(edit.region_id)
    ends = [end for end, name in enumerate(DIRECTIONS) if edit.category in (None, name)]

    def cells() -> Tensor:
        found: Tensor = torch.unique(torch.cat([_pairs_at(city, counts, row, end) for end in ends]))
        return found

    if not len(cells()):
        busiest = torch.from_numpy(city.trips.sum(axis=0).argsort(kind="stable")[-BUSIEST:])
        for end in ends:
            pair = [torch.tensor(row), busiest]
            counts = counts.with_pairs(pair[end], pair[1 - end])
    found = cells()
    return counts, found, counts.values[TRIPS][found]
