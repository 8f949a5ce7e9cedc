"""The loop that FGSM (Goodfellow et al., 2015) and PGD (Madry et al., 2018) share."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, Protocol, Self, TypeVar

import torch
from torch import Generator, Tensor

from ..schemas.robustness import PgdOptions
from .scope import Budget


class Detachable(Protocol):
    def detach(self) -> Self: ...


A = TypeVar("A", bound=Detachable)
"""What the model under attack answers."""


@dataclass(frozen=True)
class Iterate(Generic[A]):
    position: Tensor
    answer: A


@dataclass(frozen=True)
class SignGradient(Generic[A]):
    model: Callable[[Tensor], A]
    budget: Budget
    loss: Callable[[A], Tensor]
    """Its sum is what the attack raises."""

    def at(self, position: Tensor) -> Iterate[A]:
        return Iterate(position, self.model(self.budget.at(position)))

    def step(self, position: Tensor, size: float) -> tuple[Iterate[A], Tensor]:
        """Eq. 24-25: the answer here, and where a step along the gradient's sign leads."""
        point = self.budget.at(position).requires_grad_()
        answer = self.model(point)
        (slope,) = torch.autograd.grad(self.loss(answer).sum(), point)
        here = Iterate(position, answer.detach())
        return here, (position + size * slope.sign()).clamp(-1, 1)

    def fgsm(self) -> Tensor:
        """One whole step from the clean counts. The position is the same for any epsilon."""
        return self.step(torch.zeros_like(self.budget.clean), 1)[1]

    def iterates(self, position: Tensor, steps: int, step_size: float) -> Iterator[Iterate[A]]:
        """The start, and the result of each step. Steps shrink, so that a run can settle."""
        for done in range(steps):
            here, position = self.step(position, step_size * (1 - done / steps))
            yield here
        yield self.at(position)

    def restarts(self, plan: PgdOptions) -> Iterator[Iterate[A]]:
        """The best iterate of each run from a random corner of the budget."""
        generator = Generator().manual_seed(plan.seed)
        for _ in range(plan.restarts):
            yield self.best(
                self.iterates(self.budget.corner(generator), plan.steps, plan.step_size)
            )

    def best(self, iterates: Iterable[Iterate[A]]) -> Iterate[A]:
        return max(iterates, key=self.total)

    def total(self, iterate: Iterate[A]) -> float:
        return float(self.loss(iterate.answer).sum())
