"""The part of a model that is indexed by region, and so serves one city alone."""

from dataclasses import dataclass, field

from torch import Tensor


@dataclass(frozen=True, eq=False)
class TargetRegions:
    head: Tensor
    """[N], the head that answers for each region. It never saw that region's value."""
    variance: Tensor
    """[N], on the warped scale. It grows with the distance from that head's training regions."""

    def at(self, rows: Tensor) -> "TargetRegions":
        return TargetRegions(self.head[rows], self.variance[rows])


@dataclass(frozen=True, eq=False)
class RegionState:
    borders: Tensor
    """[2, E], pairs of neighbours, in both directions."""
    areas: Tensor | None
    """[N], square km."""
    centres: Tensor | None
    """[N, 2], km."""
    flow_bases: dict[str, Tensor]
    """[2, N, k] each: singular vectors over destinations and, if wanted, over origins."""
    slots: Tensor | None
    """[N], each region's place in a large city's count sketch."""
    candidates: dict[str, Tensor] | None
    """[N, c] for each relation: the regions among which a large city picks neighbours."""
    targets: dict[str, TargetRegions]
    surroundings: dict[str, Tensor] = field(default_factory=dict)
    """[1 or 2, N, k] each: what a base's features read of the other regions."""

    def at(self, rows: Tensor) -> "RegionState":
        """What the features and similarities of these regions read. It has no graph or target."""
        areas, centres, slots = (
            None if x is None else x[rows] for x in (self.areas, self.centres, self.slots)
        )
        bases, around = (
            {name: x[:, rows] for name, x in own.items()}
            for own in (self.flow_bases, self.surroundings)
        )
        return RegionState(self.borders[:, :0], areas, centres, bases, slots, None, {}, around)
