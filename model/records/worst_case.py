"""The records' errors that move a prediction, a total or a ranking furthest."""

from dataclasses import dataclass

import torch
from torch import Tensor

from ..schemas.base import Progress, reported
from .influence import Influence

RIVALS = 200
"""The regions just outside the top that are tried against each one in it."""


@dataclass(frozen=True, eq=False)
class Reach:
    lowest: Tensor
    highest: Tensor
    """[N], each under its own worst errors."""
    weights: Tensor
    """[n]: how far all predictions together move if this record alone takes its worst value."""
    to_total: Tensor
    """[V, n], the total's move as each record takes each value."""


class WorstCase:
    """Every record may be off by `epsilon`, and `wrong` of them may be any value in the range."""

    def __init__(self, influence: Influence, epsilon: float, wrong: int) -> None:
        y, warp = influence.y, influence.clean.warp
        floor, ceiling = warp.floor.max(), warp.ceiling.min()
        values = [y - epsilon * y.abs(), y + epsilon * y.abs()]
        if wrong:
            least = floor if floor.isfinite() else y.min()
            values += [values[0].minimum(least), values[1].maximum(y.max())]
        self.values = torch.stack(values).clamp(floor, ceiling)
        """[V, n]: each record's least and greatest if it is off, and then if it is wholly wrong."""
        self._influence, self._wrong = influence, min(wrong, len(y))

    def choice(self, gains: Tensor) -> Tensor:
        """[..., n], the value for each record that makes the sum of gains [V, ..., n] greatest."""
        off, chosen = gains[:2].max(0)
        if self._wrong:
            wild, other = gains.max(0)
            worst = torch.topk(wild - off, self._wrong).indices
            chosen.scatter_(-1, worst, other.gather(-1, worst))
        return chosen

    def reach(self, progress: Progress) -> Reach:
        influence = self._influence
        ends = influence.slopes.new_empty(2, len(influence.slopes))
        weights, to_total = torch.zeros_like(self.values), torch.zeros_like(self.values)
        for regions in reported(influence.blocks(), progress):
            moves, slopes = influence.moves(regions, self.values), influence.slopes[regions]
            for end, side in zip(ends, (-1, 1), strict=True):
                end[regions] = influence.expected(
                    regions, _summed(moves, self.choice(side * moves))
                )
            weights += slopes.abs() @ moves.abs()
            to_total += slopes @ moves
        return Reach(ends[0], ends[1], weights.amax(0), to_total)

    def extremes(self, reach: Reach) -> list[Tensor]:
        """[n] each, the records that take the city's total lowest, and highest."""
        return [self.values.gather(0, self.choice(s * reach.to_total)[None])[0] for s in (-1, 1)]

    def rivals(self, order: Tensor, top: int, progress: Progress) -> list[int]:
        """For each of the first regions in this order, how many of the rest can each pass it."""
        influence, rest, found = self._influence, order[top : top + RIVALS], []
        theirs = influence.moves(rest, self.values)
        for region in reported(list(order[:top, None]), progress):
            own = influence.moves(region, self.values)
            chosen = self.choice(
                influence.slopes[rest, None] * theirs - influence.slopes[region] * own
            )
            held = influence.expected(region, _summed(own.expand_as(theirs), chosen))
            found.append(int((influence.expected(rest, _summed(theirs, chosen)) > held).sum()))
        return found


def _summed(moves: Tensor, chosen: Tensor) -> Tensor:
    return moves.gather(0, chosen[None])[0].sum(-1)
