"""An encoder's recipe, as a checkpoint stores it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor


@dataclass(frozen=True)
class _Architecture:
    inputs: dict[str, int]
    """The feature groups that it reads, in the order of its first layer, and their widths."""
    relations: tuple[str, ...]
    """In the order of the axis K."""
    dimensions: int
    heads: int
    mix: float

    @property
    def width(self) -> int:
        return sum(self.inputs.values())

    def joined(self, features: Mapping[str, Tensor]) -> Tensor:
        return torch.cat([features[name] for name in self.inputs], 1)


@dataclass(frozen=True)
class EupasArchitecture(_Architecture):
    layers: int
    kind: Literal["eupas"] = "eupas"


@dataclass(frozen=True)
class MvureArchitecture(_Architecture):
    joint: bool
    kind: Literal["mvure"] = "mvure"


Architecture = EupasArchitecture | MvureArchitecture
