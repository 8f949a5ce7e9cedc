"""From cities to a base. One city is in memory at a time."""

import hashlib
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import torch

from eupas.model.data.city import City, TargetKind
from eupas.model.data.footprint import Footprint
from eupas.model.errors import EupasError
from eupas.model.schemas.base import Progress, no_progress, reported, stage
from eupas.model.schemas.transfer import BaseCard, BaseCity
from eupas.model.settings import BaseSettings
from eupas.model.storage import store
from eupas.model.storage.base import Base, as_stored, save_base
from eupas.model.storage.city import load_city, pack_city
from eupas.model.storage.tree import split

from .corpus import Corpus, Member
from .finishing import finish
from .matching import inputs_of
from .pretrained import STORED
from .samples import Sample, sample_of
from .steps import train_ensemble
from .workspace import Workspace, workspace_for

MAX_CITIES = 500
_SAMPLED, _TRAINED = 0.3, 0.97
"""Where those stages end on the progress bar."""


def pretrain(
    cities: Sequence[City | Path],
    settings: BaseSettings,
    device: torch.device,
    output: Path | None = None,
    progress: Progress = no_progress,
) -> Base:
    """With an `output`, the base is saved there, and an interrupted run resumes."""
    if not 0 < len(cities) <= MAX_CITIES:
        raise EupasError(f"A base takes from 1 to {MAX_CITIES} cities, and not {len(cities):,}.")
    by_digest: dict[str, City | Path] = {}
    for city in cities:
        if (digest := _digest(city)) in by_digest:
            twice = city if isinstance(city, Path) else city.name
            raise EupasError(f"The city {twice} is given twice. Give each once.")
        by_digest[digest] = city
    release = version("eupas")
    # In the order of their digests, so that the order in which they are given does not count.
    names = {_name(release, settings.seed, d): by_digest[d] for d in sorted(by_digest)}
    with workspace_for(output) as workspace:
        for name in reported(list(names), stage(progress, 0, _SAMPLED)):
            if name not in workspace:
                workspace.write(name, _entry(names[name], settings.seed))
        members = sorted((_member(workspace, name) for name in names), key=lambda m: m.card.name)
        corpus, saved = Corpus(members), (workspace, _name(settings, *names))
        ensemble = train_ensemble(
            corpus, settings, device, saved, stage(progress, _SAMPLED, _TRAINED)
        )
        pretrained, targets = finish(corpus, ensemble)
        card = BaseCard(
            cities=[m.card for m in members], targets=targets, settings=settings, version=release
        )
        base = as_stored(Base(card, tuple(m.footprint for m in members), STORED.tree(pretrained)))
        if output:
            save_base(base, output)
    progress(1.0)
    return base


def _digest(city: City | Path) -> str:
    if isinstance(city, Path):
        return store.read_digest(city, "city")
    return store.round_trip(split(pack_city(city)))[1]


def _name(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def _entry(source: City | Path, seed: int) -> dict[str, object]:
    city = (load_city(source) if isinstance(source, Path) else source).recorded()
    card = BaseCity(
        name=city.name,
        regions=len(city),
        inputs=inputs_of(city),
        targets=list(city.targets),
        synthetic=city.synthetic,
        credit=city.credit,
    )
    return {
        "sample": vars(sample_of(city, seed)),
        "card": card.model_dump(),
        "kinds": {name: vars(city.kind(name)) for name in city.targets},
        "footprint": {name: torch.tensor(x) for name, x in vars(Footprint.of(city)).items()},
    }


def _member(workspace: Workspace, name: str) -> Member:
    entry = workspace.read(name)
    return Member(
        BaseCity.model_validate(entry["card"]),
        {target: TargetKind(**kind) for target, kind in entry["kinds"].items()},
        Footprint(**{part: x.numpy().copy() for part, x in entry["footprint"].items()}),
        lambda: Sample(**workspace.read(name)["sample"]),
    )
