"""The scales that counts are put on, and their standardisation."""

from dataclasses import dataclass
from typing import Literal, Self

import torch
from torch import Tensor


@dataclass(frozen=True)
class Transform:
    """Each keeps zero at zero, with a finite slope there."""

    kind: Literal["root", "log", "same"]
    offset: float

    def __call__(self, counts: Tensor) -> Tensor:
        if self.kind == "root":
            return (counts + self.offset).sqrt() - torch.tensor(self.offset).sqrt()
        return (counts / self.offset).log1p() if self.kind == "log" else counts


@dataclass(frozen=True, eq=False)
class Scaler:
    """Gives features [N, F] a mean of zero and a mean squared row norm of one."""

    mean: Tensor
    scale: Tensor

    @classmethod
    def fit(cls, x: Tensor, by_column: bool = False) -> Self:
        mean = x.mean(0)
        variance = (x - mean).square().mean(0)
        spread = (variance * x.shape[1] if by_column else variance.sum()).sqrt()
        # What is constant up to rounding holds no information, and must not be magnified.
        return cls(mean, (1 / spread).where(spread > 1e-4, 0))

    def __call__(self, x: Tensor) -> Tensor:
        return (x - self.mean) * self.scale
