"""The regions that each training step is scored on."""

from collections.abc import Iterator, Sequence
from itertools import repeat

import numpy as np
import torch
from scipy.sparse import csr_array

from eupas.model.arrays import Ints
from eupas.model.data.city import City
from eupas.model.data.neighbours import neighbour_matrix
from eupas.model.encoders.encoding import Batch
from eupas.model.features.fitting import FittedInputs
from eupas.model.features.graphs import GEOGRAPHY
from eupas.model.settings import Settings


def batches(
    city: City, inputs: FittedInputs, relations: Sequence[str], settings: Settings
) -> Iterator[Batch]:
    """A small city whole, or ever new samples of a large one, each scored as a city of its own.

    A sample is random regions, each with a neighbour, a destination and an origin drawn in
    proportion to its trips. Without them it would hold almost no border or flow to learn from.
    """
    counts, near = inputs.counts, neighbour_matrix(city)
    profiles = inputs.relations.profiles(counts, inputs.regions)

    def batch(rows: Ints, whole: bool) -> Batch:
        index = counts.pairs.new_tensor(rows)
        trips, borders = (counts.tensor(m[rows][:, rows].toarray()) for m in (city.trips, near))
        similarity = {name: (x[index] @ x[index].T).relu() for name, x in profiles.items()}
        similarity[GEOGRAPHY] = borders.fill_diagonal_(1)
        return Batch(
            None if whole else index, trips, torch.stack([similarity[r] for r in relations])
        )

    least = least_batch(settings)
    if len(city) <= least:
        yield from repeat(batch(np.arange(len(city)), whole=True))
    rng = np.random.default_rng(settings.seed)
    links = [near, csr_array(city.trips), csr_array(city.trips.T)]
    while True:
        seeds = rng.choice(len(city), settings.exact_regions // 4, replace=False)
        partners = [_draw(matrix[seeds], rng) for matrix in links]
        rows = np.unique(np.concatenate([seeds, *partners]))
        if len(rows) < least:
            others = rng.permutation(np.setdiff1d(np.arange(len(city)), rows))
            rows = np.union1d(rows, others[: least - len(rows)])
        yield batch(rows, whole=False)


def least_batch(settings: Settings) -> int:
    """About the size of a sample from a city of `exact_regions`, so that time has no step there."""
    return settings.exact_regions * 5 // 8


def _draw(matrix: csr_array, rng: np.random.Generator) -> Ints:
    """One column of each row that has any, in proportion to the row's values."""
    ends = np.concatenate([[0], matrix.data.cumsum()])
    low, high = ends[matrix.indptr[:-1]], ends[matrix.indptr[1:]]
    positions = np.searchsorted(ends, rng.uniform(low, high)[high > low], side="right") - 1
    return np.asarray(matrix.indices[positions.clip(max=matrix.nnz - 1)], dtype=np.int64)
