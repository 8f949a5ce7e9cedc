"""A trained model with its city and its answers. Opening one needs no torch."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

from ..arrays import Array
from ..data.city import City
from ..data.estimates import Estimates
from ..data.forecasts import CountForecast, Forecast
from ..schemas.evaluation import Evaluation
from ..schemas.transfer import BaseUse
from ..settings import Settings
from . import store
from .city import pack_city, unpack_city
from .migrations import read_tree
from .tree import Tree, join, split


@dataclass(frozen=True, eq=False)
class Checkpoint:
    city: City
    settings: Settings
    """How it was trained. Applying it reads `predictor` alone."""
    predictor: Tree
    """The recipe and weights of a `Predictor`."""
    embeddings: Array
    """[N, d]."""
    estimates: Estimates
    """Cross-fitted. Columns follow `city.targets`."""
    error_directions: Mapping[str, Array]
    """[N, R] for each target that adds up: unit rows whose products correlate the errors."""
    forecasts: Mapping[str, Forecast]
    """For each target with a history."""
    evaluation: Evaluation
    base: BaseUse | None = None
    base_embeddings: Array | None = None
    """[N, d], comparable between the cities that share the base."""
    digest: str = ""
    """Of the stored content. Empty until the checkpoint has been written and read."""

    def of_target(self, name: str) -> Estimates:
        return self._columns[self.city.target_column(name)]

    @cached_property
    def _columns(self) -> list[Estimates]:
        return [self.estimates.column(column) for column in range(len(self.city.targets))]


def save_checkpoint(checkpoint: Checkpoint, folder: Path) -> str:
    return store.write(folder, "checkpoint", _pack(checkpoint))


def load_checkpoint(folder: Path) -> Checkpoint:
    return _unpack(*read_tree(folder, "checkpoint"))


def as_stored(checkpoint: Checkpoint) -> Checkpoint:
    """As it would be once saved and loaded, with that digest."""
    contents, digest = store.round_trip(_pack(checkpoint))
    return _unpack(join(contents), digest)


def _pack(checkpoint: Checkpoint) -> store.Contents:
    tree: dict[str, object] = {
        "settings": checkpoint.settings.model_dump(),
        "evaluation": checkpoint.evaluation.model_dump(mode="json"),
        "predictor": checkpoint.predictor,
        "embeddings": checkpoint.embeddings,
        "estimates": {name: vars(checkpoint.of_target(name)) for name in checkpoint.city.targets},
        "error_directions": checkpoint.error_directions,
        "forecasts": {name: asdict(forecast) for name, forecast in checkpoint.forecasts.items()},
        "city": pack_city(checkpoint.city),
    }
    if checkpoint.base:
        tree["base"] = checkpoint.base.model_dump(mode="json")
        tree["base_embeddings"] = checkpoint.base_embeddings
    return split(tree)


def _unpack(tree: Tree, digest: str) -> Checkpoint:
    city = unpack_city(tree["city"])
    columns = [Estimates(**tree["estimates"][name]) for name in city.targets]
    return Checkpoint(
        city=city,
        settings=Settings.model_validate(tree["settings"]),
        predictor=tree["predictor"],
        evaluation=Evaluation.model_validate(tree["evaluation"]),
        forecasts={name: _forecast(forecast) for name, forecast in tree["forecasts"].items()},
        digest=digest,
        embeddings=tree["embeddings"],
        estimates=Estimates.stacked(columns, len(city)),
        error_directions=tree["error_directions"],
        base=BaseUse.model_validate(tree["base"]) if "base" in tree else None,
        base_embeddings=tree.get("base_embeddings"),
    )


def _forecast(tree: Tree) -> Forecast:
    counts = {part: tree[part] and CountForecast(**tree[part]) for part in ("ahead", "backtest")}
    return Forecast(**{**tree, **counts})
