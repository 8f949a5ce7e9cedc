"""A trained model with its city and its answers. Opening one needs no torch."""

from dataclasses import dataclass
from pathlib import Path

from ..arrays import Array
from ..data.city import City
from ..schemas.evaluation import Evaluation
from ..settings import Settings
from . import store
from .city import pack_city, unpack_city
from .migrations import read_tree
from .tree import Tree, split

_ANSWERS = ("embeddings", "prediction", "lower", "upper")


@dataclass(frozen=True, eq=False)
class Checkpoint:
    city: City
    settings: Settings
    """How it was trained. Applying it reads `predictor` alone."""
    predictor: Tree
    """The recipe and weights of a `Predictor`."""
    embeddings: Array
    """[N, d]."""
    prediction: Array
    """[N, T], cross-fitted. Columns follow `city.targets`."""
    lower: Array
    upper: Array
    evaluation: Evaluation
    digest: str = ""
    """Of the stored content. Empty until the checkpoint has been written and read."""


def save_checkpoint(checkpoint: Checkpoint, folder: Path) -> str:
    tree = {
        "settings": checkpoint.settings.model_dump(),
        "evaluation": checkpoint.evaluation.model_dump(),
        "predictor": checkpoint.predictor,
        **{name: getattr(checkpoint, name) for name in _ANSWERS},
        "city": pack_city(checkpoint.city),
    }
    return store.write(folder, "checkpoint", split(tree))


def load_checkpoint(folder: Path) -> Checkpoint:
    tree, digest = read_tree(folder, "checkpoint")
    return Checkpoint(
        city=unpack_city(tree["city"]),
        settings=Settings.model_validate(tree["settings"]),
        predictor=tree["predictor"],
        evaluation=Evaluation.model_validate(tree["evaluation"]),
        digest=digest,
        **{name: tree[name] for name in _ANSWERS},
    )
