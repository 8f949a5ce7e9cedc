"""Each region's least and greatest answer over a budget, with the embedding as it is stored."""

from dataclasses import dataclass, replace

from ..attacks.scope import Budget, Scope
from ..features.groups import EMBEDDING
from ..interval import Interval
from ..predictor import Predictor
from .features import feature_ranges
from .heads import centre_moves

_ROUNDING = 1e-4
"""On the warped scale. The features are in single precision, and are not rounded outwards."""


@dataclass(frozen=True)
class Bounds:
    """[N] each."""

    median: Interval
    mean: Interval


class Certifier:
    def __init__(self, predictor: Predictor, scope: Scope, budget: Budget) -> None:
        self._predictor, self._clean = predictor, predictor.description
        ends = budget.clean - budget.down, budget.clean + budget.up
        self._ranges = feature_ranges(predictor, *map(scope.counts_at, ends))
        self._ranges[EMBEDDING] = Interval.of(self._clean[EMBEDDING])

    def __call__(self, target: str) -> Bounds:
        heads, clean = self._predictor.weights.heads, self._predictor.clean.of(target)
        own, head = heads.targets[target], self._predictor.regions.targets[target].head
        moves = centre_moves(heads, own, head, self._clean, self._ranges)
        # A centre that its limits have already cut only moves less than this allows.
        low, high = (
            (clean.centre + move).clamp(*own.limits[head].unbind(1))
            for move in (moves.low - _ROUNDING, moves.high + _ROUNDING)
        )
        medians = (replace(clean, centre=centre).median for centre in (low, high))
        return Bounds(Interval(*medians), Interval(*clean.mean_between(low, high)))
