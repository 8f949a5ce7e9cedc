"""A base's network, and its place in the differentiable path."""

from dataclasses import dataclass

from torch import Tensor

from ..features.groups import Inputs
from ..features.scalers import Scaler
from ..interval import rising
from .inputs import SharedInputs, joined

BASE_TARGETS, BASE_EMBEDDING, BASE_VOLUMES = "base targets", "base embedding", "base volumes"
"""The feature groups that a base adds."""


@dataclass(frozen=True, eq=False)
class Standardiser:
    """Sets each region against the others of its own city, which is what carries between cities."""

    inputs: SharedInputs
    features: Scaler
    volumes: Scaler

    def __call__(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        """The features [N, F] and the volumes [N, V]."""
        x, volumes = joined(self.inputs(inputs)), joined(self.inputs.volumes(inputs))
        return squashed(self.features(x)), self.volumes(volumes)


@rising
def squashed(x: Tensor) -> Tensor:
    return (x / 2).asinh() * 2


@dataclass(frozen=True, eq=False)
class Network:
    """One hidden layer of H units, and a straight line in the volumes."""

    to_hidden: Tensor
    """[F, H]."""
    bias: Tensor
    to_targets: Tensor
    """[H, T]."""
    slopes: Tensor
    """[V, T]."""
    to_embedding: Tensor
    """[H, d]."""
    embedding_mean: Tensor

    def __call__(self, x: Tensor, volumes: Tensor) -> tuple[Tensor, Tensor]:
        """Each target's departure from the city's level [N, T], and the embedding [N, d]."""
        hidden = (x @ self.to_hidden + self.bias).relu()
        targets = hidden @ self.to_targets + volumes @ self.slopes
        return targets, hidden @ self.to_embedding - self.embedding_mean


@dataclass(frozen=True, eq=False)
class Guess:
    """A base's, at one of the city's targets."""

    column: int
    variation: Tensor
    """Of the scale that it is on, as `Warp.variation`."""
    tested: bool
    """On cities that were left out."""


@dataclass(frozen=True, eq=False)
class Transfer:
    """A base as fitted to one city. The network's rows follow that city's own columns."""

    standardiser: Standardiser
    network: Network
    target_means: Tensor
    """[T], over the city."""
    guesses: dict[str, Guess]
    """For each of the city's targets that the base knows."""

    def __call__(self, inputs: Inputs) -> dict[str, Tensor]:
        """`inputs` hold the trips as recorded."""
        x, volumes = self.standardiser(inputs)
        targets, embedding = self.network(x, volumes)
        found = {BASE_EMBEDDING: embedding, BASE_VOLUMES: volumes}
        if len(self.target_means):
            found[BASE_TARGETS] = targets - self.target_means
        return found
