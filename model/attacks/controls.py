"""Attacks that use no gradient. If one beats the gradient attack, the gradients mislead."""

import torch
from torch import Generator, Tensor

from model.attacks.lab import Finding, Lab
from model.attacks.scope import Budget
from model.attacks.tasks import Task
from model.city import TRIPS

RANDOM_DRAWS = 3
SEARCH_QUERIES = 16


def random_changes(
    lab: Lab, tasks: list[Task], budget: Budget, epsilon: float, generator: Generator
) -> dict[Task, Finding]:
    """Every cell moves up or down at random, by its whole budget."""
    points = (budget.at(budget.corner(generator)) for _ in range(RANDOM_DRAWS))
    return lab.worst_of(points, tasks, "random", epsilon)


def search(
    lab: Lab, tasks: list[Task], budget: Budget, epsilon: float, generator: Generator
) -> dict[Task, Finding]:
    """SPSA (Uesato et al., 2018): slopes are estimated from the answers to random changes.

    A region's loss depends mostly on its own counts, so one query informs every region at once.
    """
    city = lab.probe.checkpoint.city
    shape = (len(city), 2 + sum(len(table.categories) for table in city.tables.values()))
    clean = {task: task.losses(lab.probe.clean) for task in tasks}
    slopes = {task: budget.clean.new_zeros(shape) for task in tasks}
    for _ in range(SEARCH_QUERIES):
        trial = torch.randn(shape, generator=generator).to(budget.clean)
        answer = lab.answer(budget.at(_position(lab, trial)))
        for task in tasks:
            slopes[task] += (task.losses(answer) - clean[task])[:, None] * trial
    return {
        task: lab.worst_of([budget.at(_position(lab, slopes[task]))], [task], "search", epsilon)[
            task
        ]
        for task in tasks
    }


def _position(lab: Lab, directions: Tensor) -> Tensor:
    """The corner that follows [N, F] directions: departures, arrivals, then each category."""
    counts = lab.scope.counts
    widths = {name: 2 if name == TRIPS else v.shape[1] for name, v in counts.values.items()}
    parts = dict(zip(widths, torch.split(directions, list(widths.values()), dim=1), strict=True))
    parts[TRIPS] = parts[TRIPS][counts.pairs[0], 0] + parts[TRIPS][counts.pairs[1], 1]
    return torch.cat([part.flatten() for part in parts.values()]).sign()
