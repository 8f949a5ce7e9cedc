"""The kernels that a head blends."""

import math
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

import torch
from torch import Tensor

EMBEDDING = "embedding"


class Kernel(NamedTuple):
    shape: Literal["linear", "smooth", "rough"]
    groups: tuple[str, ...]
    length: float = 1.0

    def inputs(self, features: Mapping[str, Tensor]) -> Tensor:
        x = torch.cat([features[group] for group in self.groups], 1)
        return x.double() / (self.length * math.sqrt(len(self.groups)))

    def __call__(self, x: Tensor, z: Tensor) -> Tensor:
        """[n, m], between the inputs x [n, F] and z [m, F]."""
        if self.shape == "linear":
            return x @ z.T
        squared = torch.addmm(x.square().sum(1, keepdim=True) + z.square().sum(1), x, z.T, alpha=-2)
        if self.shape == "smooth":
            return (-0.5 * squared).exp()
        return (-(squared.clamp(min=0) + 1e-3).sqrt()).exp()


def blend(
    kernels: Sequence[Kernel], weight: Tensor, x: Sequence[Tensor], z: Sequence[Tensor]
) -> Tensor:
    """[n, m], a head's covariance: a constant, and each kernel by its weight."""
    total = weight.new_ones(())
    for kernel, w, a, b in zip(kernels, weight, x, z, strict=True):
        total = total.addcmul(kernel(a, b), w)
    return total


def kernels_for(head: str, features: Mapping[str, Tensor]) -> list[Kernel]:
    """Every group has unit spread, so one length serves every city."""
    if head == "ridge":
        return [Kernel("linear", (EMBEDDING,))]
    tables = [group for group in features if group.startswith("table_")]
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
