"""The loop that FGSM (Goodfellow et al., 2015) and PGD (Madry et al., 2018) share."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import torch
from torch import Generator, Tensor

from ..predictor import Answer
from ..schemas.robustness import PgdOptions
from .scope import Budget

Loss = Callable[[Answer], Tensor]
"""Its sum is what an attack raises."""


@dataclass(frozen=True)
class Iterate:
    position: Tensor
    answer: Answer


@dataclass(frozen=True)
class SignGradient:
    model: Callable[[Tensor], Answer]
    budget: Budget
    loss: Loss

    def at(self, position: Tensor) -> Iterate:
        return Iterate(position, self.model(self.budget.at(position)))

    def step(self, position: Tensor, size: float) -> tuple[Iterate, Tensor]:
        """Eq. 24-25: the answer here, and where a step along the gradient's sign leads."""
        point = self.budget.at(position).requires_grad_()
        answer = self.model(point)
        (slope,) = torch.autograd.grad(self.loss(answer).sum(), point)
        here = Iterate(position, answer.detach())
        return here, (position + size * slope.sign()).clamp(-1, 1)

    def fgsm(self) -> Tensor:
        """One whole step from the clean counts. The position is the same for any epsilon."""
        return self.step(torch.zeros_like(self.budget.clean), 1)[1]

    def iterates(self, position: Tensor, steps: int, step_size: float) -> Iterator[Iterate]:
        """The start, and the result of each step. Steps shrink, so that a run can settle."""
        for done in range(steps):
            here, position = self.step(position, step_size * (1 - done / steps))
            yield here
        yield self.at(position)

    def restarts(self, plan: PgdOptions) -> Iterator[Iterate]:
        """The best iterate of each run from a random corner of the budget."""
        generator = Generator().manual_seed(plan.seed)
        for _ in range(plan.restarts):
            yield self.best(
                self.iterates(self.budget.corner(generator), plan.steps, plan.step_size)
            )

    def best(self, iterates: Iterable[Iterate]) -> Iterate:
        return max(iterates, key=self.total)

    def total(self, iterate: Iterate) -> float:
        return float(self.loss(iterate.answer).sum())
