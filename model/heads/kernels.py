"""The kernels that a head blends."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor

from ..features.groups import EMBEDDING, of_table


@dataclass(frozen=True)
class Kernel:
    shape: Literal["linear", "smooth", "rough"]
    groups: tuple[str, ...]
    length: float = 1.0

    @property
    def name(self) -> str:
        return f"{self.shape} {' + '.join(self.groups)}"

    def inputs(self, features: Mapping[str, Tensor]) -> Tensor:
        x = torch.cat([features[group] for group in self.groups], 1)
        return x.double() / (self.length * math.sqrt(len(self.groups)))

    def __call__(self, x: Tensor, z: Tensor) -> Tensor:
        """[n, m], between the inputs x [n, F] and z [m, F]."""
        if self.shape == "linear":
            return x @ z.T
        # One product gives the squared distances, with no [n, m] temporaries.
        left = torch.cat([x, x.square().sum(1, keepdim=True), torch.ones_like(x[:, :1])], 1)
        right = torch.cat([-2 * z, torch.ones_like(z[:, :1]), z.square().sum(1, keepdim=True)], 1)
        if self.shape == "smooth":
            return (left @ (-right.T / 2)).exp_()
        return (left @ right.T).add_(1e-3).sqrt_().neg().exp_()


def blend(
    kernels: Sequence[Kernel], weight: Tensor, x: Sequence[Tensor], z: Sequence[Tensor]
) -> Tensor:
    """[n, m], a head's covariance: a constant, and each kernel by its weight."""
    total = weight.new_ones(len(x[0]), len(z[0]))
    for kernel, w, a, b in zip(kernels, weight, x, z, strict=True):
        if kernel.shape == "linear":
            total.addmm_(w * a, b.T)
        else:
            total.addcmul_(kernel(a, b), w)
    return total


def kernels_for(head: str, features: Mapping[str, Tensor]) -> list[Kernel]:
    """Every group has unit spread, so one length serves every city."""
    if head == "ridge":
        return [Kernel("linear", (EMBEDDING,))]
    tables = [group for group in features if group.startswith(of_table(""))]
    on_embedding = [Kernel("linear", (EMBEDDING,)), Kernel("smooth", (EMBEDDING,), 1.5)]
    on_counts = [
        *(Kernel("linear", (group,)) for group in ("volume", *tables, "log_flows", "root_flows")),
        Kernel("smooth", ("volume", *tables, "log_flows"), 2.0),
        Kernel("smooth", ("mix",)),
    ]
    if "place" in features:
        on_counts += [Kernel("linear", ("density",)), Kernel("smooth", ("density",))]
        on_counts.append(Kernel("rough", ("place",), 0.5))
    else:
        on_counts.append(Kernel("smooth", ("partners",)))
    return {"full": on_counts + on_embedding, "counts": on_counts, "embedding": on_embedding}[head]
