"""A checkpoint with its predictor: answers on changed counts, stated beside the stored ones."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .arrays import Array
from .data.estimates import Estimates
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
        clean = self.predictor.clean.embedding
        return _moved(
            self.checkpoint.embeddings, *(x.numpy(force=True) for x in (clean, answer.embedding))
        )

    def estimates(self, answer: Answer) -> Estimates:
        stored, new, warp = (
            self.checkpoint.estimates,
            answer.targets.estimates(),
            answer.targets.warp,
        )
        moved = {
            name: _moved(*(getattr(figures, name) for figures in (stored, self._clean, new)))
            for name in ("prediction", "median", "lower", "upper", "deviation")
        }
        ends = warp.floor.numpy(force=True), warp.ceiling.numpy(force=True)
        lower, upper = (np.clip(moved[name], *ends) for name in ("lower", "upper"))
        points = {name: moved[name].clip(lower, upper) for name in ("prediction", "median")}
        return replace(new, **points, lower=lower, upper=upper, deviation=abs(moved["deviation"]))

    @cached_property
    def _clean(self) -> Estimates:
        return self.predictor.clean.targets.estimates()


def _moved(stored: Array, before: Array, after: Array) -> Array:
    return np.asarray(stored + (after - before))
