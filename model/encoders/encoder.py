"""Choosing an encoder, starting one, and applying a trained one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import Discriminator
from torch import Tensor, nn

from ..errors import EupasError
from ..features.graphs import DESTINATION, GEOGRAPHY, ORIGIN
from ..seeding import SeededLayers
from ..settings import Settings
from .architecture import Architecture, EupasArchitecture, MvureArchitecture
from .eupas import EupasEncoder
from .mvure import MvureEncoder

HEADS = 4
LAYERS = 3


def architecture_for(
    settings: Settings, features: Mapping[str, Tensor], relations: Sequence[str]
) -> Architecture:
    inputs = {name: x.shape[1] for name, x in features.items()}
    sizes = settings.dimensions, HEADS, settings.mix
    if settings.encoder == "eupas":
        return EupasArchitecture(inputs, tuple(relations), *sizes, LAYERS)
    if settings.mobility_only and ORIGIN not in relations:
        raise EupasError(f"The model {settings.model} needs trips. Add some, or choose another.")
    views = tuple(r for r in relations if r != GEOGRAPHY) or (GEOGRAPHY,)
    views = (ORIGIN, DESTINATION) if settings.mobility_only else views
    return MvureArchitecture(inputs, views, *sizes, settings.joint_learning)


def untrained(architecture: Architecture) -> nn.Module:
    if architecture.kind == "eupas":
        return EupasEncoder(architecture)
    return MvureEncoder(architecture)


@dataclass(frozen=True, eq=False)
class Encoder:
    architecture: Annotated[Architecture, Discriminator("kind")]
    parameters: dict[str, Tensor]

    def module(self) -> nn.Module:
        with SeededLayers(0):
            module = untrained(self.architecture)
        module.load_state_dict(self.parameters, assign=True)
        return module.requires_grad_(False).eval()
