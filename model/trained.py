"""Runs the predictor on changed counts, and states the result relative to the checkpoint's."""

from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor

from .arrays import Array, Floats
from .data.city import TRIPS, City
from .data.counts import Counts
from .predictor import Answer, Predictor
from .storage.checkpoint import Checkpoint

_CLEAN: WeakKeyDictionary[Predictor, Answer] = WeakKeyDictionary()


@dataclass(frozen=True)
class Outcome:
    embeddings: Array
    prediction: Floats


@dataclass(frozen=True)
class TrainedModel:
    checkpoint: Checkpoint
    predictor: Predictor

    @property
    def clean(self) -> Answer:
        """The predictor's answer on the city's own counts."""
        if self.predictor not in _CLEAN:
            _CLEAN[self.predictor] = self.predictor(self.predictor.counts)
        return _CLEAN[self.predictor]

    def outcome(self, answer: Answer) -> Outcome:
        """The stored arrays plus the answer's change.

        This device rounds differently from the one that trained, and that must not read as change.
        """
        clean, stored = self.clean, self.checkpoint
        return Outcome(
            stored.embeddings + as_array(answer.embedding - clean.embedding),
            stored.prediction + as_array(answer.prediction - clean.prediction).astype(np.float64),
        )


def as_array(tensor: Tensor) -> Array:
    return tensor.detach().cpu().numpy()


def with_pairs(counts: Counts, origins: Tensor, destinations: Tensor, n: int) -> Counts:
    """The same counts, with those of the given pairs that they lack appended at zero."""
    wanted = torch.unique(origins * n + destinations).to(counts.pairs.device)
    new = wanted[~torch.isin(wanted, counts.pairs[0] * n + counts.pairs[1], assume_unique=True)]
    trips = torch.nn.functional.pad(counts.values[TRIPS], (0, len(new)))
    pairs = torch.cat([counts.pairs, torch.stack([new // n, new % n])], dim=1)
    return replace(counts, pairs=pairs, values={**counts.values, TRIPS: trips})


def region_totals(city: City, counts: Counts) -> Tensor:
    """[N, F] sums of `counts`, in the columns of `Profiles`."""
    trips = counts.values[TRIPS]
    ends = [trips.new_zeros(len(city)).index_add(0, end, trips) for end in counts.pairs]
    return torch.column_stack(ends + [counts.values[name] for name in city.tables])
