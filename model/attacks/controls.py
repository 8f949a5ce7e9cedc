"""Attacks that use no gradient. If one beats the gradient attack, the gradients mislead."""

from collections.abc import Callable, Sequence

import torch
from torch import Generator, Tensor

from .evaluator import Evaluator, Finding, Objective, TwoSided
from .pgd import A
from .scope import Budget

RANDOM_DRAWS = 3
SEARCH_QUERIES = 16


def random_changes(
    evaluator: Evaluator[A],
    tasks: Sequence[Objective[A]],
    budget: Budget,
    epsilon: float,
    generator: Generator,
) -> dict[Objective[A], Finding]:
    """Every cell moves up or down at random, by its whole budget."""
    points = (budget.at(budget.corner(generator)) for _ in range(RANDOM_DRAWS))
    return evaluator.worst_of(points, tasks, "random", epsilon)


def search(
    evaluator: Evaluator[A],
    tasks: Sequence[Objective[A]],
    budget: Budget,
    epsilon: float,
    generator: Generator,
) -> dict[Objective[A], Finding]:
    """SPSA (Uesato et al., 2018): slopes are estimated from the answers to random changes.

    A region's loss depends mostly on its own counts, so one query informs every region at once.
    """
    shape = evaluator.scope.blocks
    climbed = {task: _climbed(task) for task in tasks}
    clean = {task: climbed[task](evaluator.clean) for task in tasks}
    slopes = {task: budget.clean.new_zeros(shape) for task in tasks}
    for _ in range(SEARCH_QUERIES):
        trial = torch.randn(shape, generator=generator).to(budget.clean)
        answer = evaluator.answer(tasks, budget.at(evaluator.scope.following(trial)))
        for task in tasks:
            slopes[task] += (climbed[task](answer) - clean[task])[:, None] * trial
    return {
        task: evaluator.worst_of(
            [budget.at(evaluator.scope.following(slopes[task]))], [task], "search", epsilon
        )[task]
        for task in tasks
    }


def _climbed(task: Objective[A]) -> Callable[[A], Tensor]:
    """A loss that starts at zero rises on both sides, so only its signed form shows a slope."""
    return task.residuals if isinstance(task, TwoSided) and not task.clean.harm else task.losses
