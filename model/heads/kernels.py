"""The kernels that a head blends."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import torch
from torch import Tensor

from ..data.city import ATTRIBUTES
from ..features.groups import EMBEDDING, of_table
from ..transfer.network import BASE_EMBEDDING, BASE_TARGETS
from .marginal_likelihood import Belief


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

    def diagonal(self, x: Tensor) -> Tensor:
        """[n], between each row of x and itself."""
        if self.shape == "linear":
            return x.square().sum(1)
        return self(x[:1], x[:1])[0].expand(len(x))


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


def kernels_for(head: str, features: Mapping[str, Tensor]) -> dict[Kernel, float]:
    """Each with its weight before the data speak.

    Every group has unit spread, so one length serves every city. A kernel leaves out the groups
    that the city lacks.
    """
    tables = [group for group in features if group.startswith(of_table(""))]
    on_embedding = {Kernel("linear", (EMBEDDING,)): 0.4, Kernel("smooth", (EMBEDDING,), 1.4): 0.75}
    on_counts = {
        **{Kernel("linear", (table,)): 0.75 for table in tables},
        Kernel("linear", ("volume",)): 0.6,
        Kernel("linear", ("departures",)): 0.75,
        Kernel("linear", ("log_flows",)): 0.7,
        Kernel("linear", ("root_flows",)): 0.4,
        Kernel("linear", ("density",)): 1.5,
        Kernel("linear", ("short_trips",)): 1.0,
        Kernel("smooth", ("volume", *tables, "log_flows"), 2.75): 0.5,
        Kernel("smooth", ("mix",)): 0.4,
        Kernel("smooth", ("density",)): 1.0,
        Kernel("smooth", ("destinations",), 1.5): 1.0,
        Kernel("rough", ("log_volume", "trip_shape"), 1.5): 1.75,
        Kernel("linear", (ATTRIBUTES,)): 1.5,
        Kernel("smooth", (ATTRIBUTES,), 1.5): 1.5,
        Kernel("rough", ("place",), 0.3): 3.5,
    }
    on_base = {
        Kernel("linear", (BASE_TARGETS,)): 0.1,
        Kernel("smooth", (BASE_EMBEDDING,), 1.5): 0.2,
    }
    chosen = {
        "full": on_counts | on_embedding,
        "counts": on_counts,
        "embedding": on_embedding,
        "ridge": {Kernel("linear", (EMBEDDING,)): 1.0},
    }
    return {
        replace(kernel, groups=groups): weight
        for kernel, weight in (chosen[head] | on_base).items()
        if (groups := tuple(group for group in kernel.groups if group in features))
    }


def belief_alone(priors: Mapping[Kernel, float], like: Tensor) -> Belief:
    weights = like.new_tensor(list(priors.values()))
    return Belief(torch.cat([weights / weights.sum(), like.new_tensor([0.1])]), 0.2)


def belief_guided(kernels: Sequence[Kernel], like: Tensor) -> Belief:
    """For what a fitting base's guess leaves, which is mostly local, and alike everywhere."""
    shares = {"place": 0.2, "destinations": 0.15, BASE_EMBEDDING: 0.12, "log_volume": 0.09}
    return Belief(like.new_tensor([*(shares.get(k.groups[0], 0.02) for k in kernels), 0.2]), 1.0)
