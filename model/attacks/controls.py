"""Attacks that use no gradient. If one beats the gradient attack, the gradients mislead."""

from collections.abc import Sequence

import torch
from torch import Generator

from .evaluator import Evaluator, Finding, Objective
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
    clean = {task: task.losses(evaluator.clean) for task in tasks}
    slopes = {task: budget.clean.new_zeros(shape) for task in tasks}
    for _ in range(SEARCH_QUERIES):
        trial = torch.randn(shape, generator=generator).to(budget.clean)
        answer = evaluator.answer(tasks, budget.at(evaluator.scope.following(trial)))
        for task in tasks:
            slopes[task] += (task.losses(answer) - clean[task])[:, None] * trial
    return {
        task: evaluator.worst_of(
            [budget.at(evaluator.scope.following(slopes[task]))], [task], "search", epsilon
        )[task]
        for task in tasks
    }
