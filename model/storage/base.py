"""What several cities taught, for another to start from. Opening one needs no torch."""

from dataclasses import dataclass
from pathlib import Path

from ..data.footprint import Footprint
from ..schemas.transfer import BaseCard
from . import store
from .migrations import read_tree
from .tree import Tree, join, split


@dataclass(frozen=True, eq=False)
class Base:
    card: BaseCard
    footprints: tuple[Footprint, ...]
    """In the order of the card's cities."""
    weights: Tree
    digest: str = ""
    """Of the stored content. Empty until the base has been written and read."""


def save_base(base: Base, folder: Path) -> str:
    return store.write(folder, "base", _pack(base))


def load_base(folder: Path) -> Base:
    return _unpack(*read_tree(folder, "base"))


def as_stored(base: Base) -> Base:
    """As it would be once saved and loaded, with that digest."""
    contents, digest = store.round_trip(_pack(base))
    return _unpack(join(contents), digest)


def _pack(base: Base) -> store.Contents:
    card, footprints = base.card.model_dump(mode="json"), [vars(f) for f in base.footprints]
    return split({"card": card, "footprints": footprints, "weights": base.weights})


def _unpack(tree: Tree, digest: str) -> Base:
    footprints = tuple(Footprint(**each) for each in tree["footprints"])
    return Base(BaseCard.model_validate(tree["card"]), footprints, tree["weights"], digest)
