"""What a base stores of its training: one network, and what it takes to fit that to a new city."""

from dataclasses import dataclass

from torch import Tensor

from eupas.model.heads.distribution import Calibration
from eupas.model.heads.warp import Warp
from eupas.model.storage.tensors import Stored
from eupas.model.transfer.network import Network

from .levels import Levels


@dataclass(frozen=True, eq=False)
class Tested:
    """How a target fared in cities that were left out, which is what lets it be served alone."""

    warp: Warp
    range: Tensor | None
    limits: Tensor
    """[2] each: as its cities state it, and as a head keeps to it on the warped scale."""
    levels: Levels
    calibration: Calibration
    variance: Tensor
    """Of a region's error, with that of its city's level."""


@dataclass(frozen=True, eq=False)
class Pretrained:
    features: tuple[str, ...]
    volumes: tuple[str, ...]
    network: Network
    """Its targets are in the order of the card's."""
    volume_spread: Tensor
    volume_ranges: Tensor
    """[2, V], over all regions."""
    covariance: Tensor
    """[F + V, F + V], of its inputs."""
    sensitivity: Tensor
    """[F + V, T + d], the mean slope of each output in each input."""
    variations: Tensor
    """[T], of each target's scale."""
    tested: dict[str, Tested]

    def variances(self, inputs: Tensor) -> Tensor:
        """[T + d], to first order, how much each output varies with these inputs [F + V]."""
        slopes = self.sensitivity * inputs[:, None]
        return (self.covariance @ slopes * slopes).sum(0)


STORED = Stored(Pretrained, "The base is damaged: it lacks weights for {}. Pretrain it again.")
