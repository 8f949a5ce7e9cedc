"""A checkpoint with its predictor: answers on changed counts, stated beside the stored ones."""

from dataclasses import dataclass

from torch import Tensor

from .arrays import Array, Floats
from .predictor import Answer, Predictor
from .storage.checkpoint import Checkpoint


@dataclass(frozen=True)
class Outcome:
    embeddings: Array
    prediction: Floats
    lower: Floats
    upper: Floats


@dataclass(frozen=True)
class TrainedModel:
    checkpoint: Checkpoint
    predictor: Predictor

    def outcome(self, answer: Answer) -> Outcome:
        """The stored arrays plus the answer's change.

        This device rounds differently from the one that trained, and that must not read as change.
        """
        stored = self.checkpoint
        arrays = stored.embeddings, stored.prediction, stored.lower, stored.upper
        parts = zip(arrays, _figures(answer), _figures(self.predictor.clean), strict=True)
        return Outcome(*(array + (new - old).numpy(force=True) for array, new, old in parts))


def _figures(answer: Answer) -> tuple[Tensor, ...]:
    return answer.embedding, answer.targets.median, *answer.targets.interval()
