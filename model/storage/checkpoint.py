"""A trained model with its city and its answers. Opening one needs no torch."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ..arrays import Array
from ..data.city import City
from ..schemas.evaluation import Evaluation
from ..settings import Settings
from . import store
from .city import pack_city, unpack_city

_ANSWERS = ("embeddings", "prediction", "lower", "upper")


@dataclass(frozen=True, eq=False)
class Checkpoint:
    city: City
    settings: Settings
    weights: Mapping[str, Array]
    """The state of a `Predictor`."""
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
    city = pack_city(checkpoint.city)
    meta = {
        "settings": checkpoint.settings.model_dump(),
        "evaluation": checkpoint.evaluation.model_dump(),
        "city": city.meta,
    }
    arrays = {name: getattr(checkpoint, name) for name in _ANSWERS}
    arrays |= {f"city.{name}": array for name, array in city.arrays.items()}
    arrays |= {f"weights.{name}": array for name, array in checkpoint.weights.items()}
    return store.write(folder, "checkpoint", store.Contents(meta, arrays))


def load_checkpoint(folder: Path) -> Checkpoint:
    contents, digest = store.read(folder, "checkpoint")
    return Checkpoint(
        city=unpack_city(store.Contents(contents.meta["city"], contents.arrays_under("city."))),
        settings=Settings.model_validate(contents.meta["settings"]),
        weights=contents.arrays_under("weights."),
        evaluation=Evaluation.model_validate(contents.meta["evaluation"]),
        digest=digest,
        **{name: contents.arrays[name] for name in _ANSWERS},
    )
