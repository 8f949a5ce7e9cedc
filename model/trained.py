"""A checkpoint with its predictor: answers on changed counts, stated beside the stored ones."""

from dataclasses import dataclass

import numpy as np
from torch import Tensor

from .arrays import Array
from .data.counts import Counts
from .data.estimates import Estimates
from .heads.distribution import Distribution
from .local.change import change_from
from .predictor import Answer, Predictor
from .storage.checkpoint import Checkpoint


@dataclass(frozen=True)
class TrainedModel:
    """It gives the stored arrays plus an answer's change.

    This device rounds differently from the one that trained, and that must not read as change.
    """

    checkpoint: Checkpoint
    predictor: Predictor

    def embeddings(self, answer: Answer) -> Array:
        return moved(self.checkpoint.embeddings, self.predictor.clean.embedding, answer.embedding)

    def estimates(self, target: str, counts: Counts) -> Estimates:
        """One target's in every region, on counts that were edited from the city's own."""
        change = change_from(self.predictor, counts, target)
        stored, rows = self.checkpoint.of_target(target), change.rows.numpy(force=True)
        old, new = change.before.estimates(), change.after.estimates()
        found = Estimates(*(x.copy() for x in vars(stored).values()))
        for name in ("prediction", "median", "lower", "upper", "deviation"):
            getattr(found, name)[rows] += getattr(new, name) - getattr(old, name)
        for end in (found.lower, found.upper):
            end[rows] = within_range(end[rows], change.after)
        for point in (found.prediction, found.median):
            point[rows] = point[rows].clip(found.lower[rows], found.upper[rows])
        found.deviation[rows], found.extrapolated[rows] = (
            abs(found.deviation[rows]),
            new.extrapolated,
        )
        return found


def moved(stored: Array, before: Tensor, after: Tensor) -> Array:
    return np.asarray(stored + (after - before).numpy(force=True))


def within_range(values: Array, distribution: Distribution) -> Array:
    warp = distribution.warp
    return values.clip(warp.floor.numpy(force=True), warp.ceiling.numpy(force=True))
