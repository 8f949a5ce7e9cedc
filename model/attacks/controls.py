"""Attacks that use no gradient. If one beats the gradient attack, the gradients mislead."""

import torch
from torch import Generator, Tensor

from ..data.city import TRIPS
from .evaluator import Evaluator, Finding
from .scope import Budget
from .tasks import Task

RANDOM_DRAWS = 3
SEARCH_QUERIES = 16


def random_changes(
    evaluator: Evaluator, tasks: list[Task], budget: Budget, epsilon: float, generator: Generator
) -> dict[Task, Finding]:
    """Every cell moves up or down at random, by its whole budget."""
    points = (budget.at(budget.corner(generator)) for _ in range(RANDOM_DRAWS))
    return evaluator.worst_of(points, tasks, "random", epsilon)


def search(
    evaluator: Evaluator, tasks: list[Task], budget: Budget, epsilon: float, generator: Generator
) -> dict[Task, Finding]:
    """SPSA (Uesato et al., 2018): slopes are estimated from the answers to random changes.

    A region's loss depends mostly on its own counts, so one query informs every region at once.
    """
    shape = evaluator.scope.counts.profiles().shape
    clean = {task: task.losses(evaluator.model.predictor.clean) for task in tasks}
    slopes = {task: budget.clean.new_zeros(shape) for task in tasks}
    for _ in range(SEARCH_QUERIES):
        trial = torch.randn(shape, generator=generator).to(budget.clean)
        answer = evaluator.answer(tasks, budget.at(_position(evaluator, trial)))
        for task in tasks:
            slopes[task] += (task.losses(answer) - clean[task])[:, None] * trial
    return {
        task: evaluator.worst_of(
            [budget.at(_position(evaluator, slopes[task]))], [task], "search", epsilon
        )[task]
        for task in tasks
    }


def _position(evaluator: Evaluator, directions: Tensor) -> Tensor:
    """The corner that follows [N, F] directions: departures, arrivals, then each category."""
    counts = evaluator.scope.counts
    widths = {name: counts.profile(name).shape[1] for name in counts.values}
    parts = dict(zip(widths, torch.split(directions, list(widths.values()), dim=1), strict=True))
    if TRIPS in parts:
        parts[TRIPS] = parts[TRIPS][counts.pairs[0], 0] + parts[TRIPS][counts.pairs[1], 1]
    return torch.cat([part.flatten() for part in parts.values()]).sign()
