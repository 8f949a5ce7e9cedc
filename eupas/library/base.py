"""`eupas.pretrain`, and the base that it makes."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from eupas.library.arguments import PathLike, as_path, check_device
from eupas.library.city import City
from eupas.library.computing import with_gradients
from eupas.library.imports import importing
from eupas.library.progress import Progress, check_progress, showing
from eupas.model.data import city as stored_city
from eupas.model.errors import ArgumentError
from eupas.model.schemas.summary import Summarised, Summary, summary_of
from eupas.model.schemas.transfer import BaseCard
from eupas.model.settings import BaseSettings, Device
from eupas.model.storage import base as storage
from eupas.model.storage import store
from eupas.reports.bases import base_summary


@dataclass(frozen=True, eq=False, repr=False)
class Base(Summarised):
    """What several cities taught, for `eupas.train(city, base=...)`."""

    data: storage.Base

    @property
    def card(self) -> BaseCard:
        """Its cities and targets, and how well each target was guessed in cities left out."""
        return self.data.card.model_copy(deep=True)

    @property
    def digest(self) -> str:
        return self.data.digest

    def save(self, folder: PathLike) -> None:
        """Write the folder that `eupas train --from` takes."""
        storage.save_base(self.data, as_path("folder", folder))

    _repr_pretty_ = Summarised._repr_pretty_  # Or IPython would prefer this class's `__repr__`.

    def __repr__(self) -> str:
        card = self.data.card
        return f"<eupas.Base {self.digest}: {len(card.cities)} cities, targets {[*card.targets]}>"


def pretrain(
    cities: Iterable[City | PathLike],
    output: PathLike | None = None,
    *,
    seed: int = 0,
    steps: int | None = None,
    device: Device = "auto",
    progress: Progress = True,
) -> Base:
    """Learn a base from several cities and their targets.

    Cities that are given as folders are read one at a time. With `output`, the base is saved
    there, and the same call resumes after an interruption.
    """
    sources = _sources(cities)
    try:
        settings = BaseSettings(seed=seed, **{} if steps is None else {"steps": steps})
    except ValidationError as error:
        fault = error.errors()[0]
        raise ArgumentError(f"{fault['loc'][0]}: {fault['msg']}.") from None
    check_device(device)
    check_progress(progress)
    folder = None if output is None else as_path("output", output)
    if folder:
        store.check_destination(folder, "base")
    with importing():
        from eupas.model.devices import pick_device
        from eupas.training.transfer import pretraining
    on = pick_device(device)
    label = f"Pretraining on {len(sources)} {'city' if len(sources) == 1 else 'cities'} ({on})"
    with showing(progress, label) as advance, with_gradients():
        return Base(pretraining.pretrain(sources, settings, on, folder, advance))


def load_base(folder: PathLike) -> Base:
    """Open a base from `Base.save` or `eupas pretrain`."""
    return Base(storage.load_base(as_path("folder", folder)))


def _sources(cities: object) -> list[stored_city.City | Path]:
    if isinstance(cities, str | os.PathLike) or not isinstance(cities, Iterable):
        raise ArgumentError(
            "cities: Give a list of cities from `eupas.build`, or of their folders."
        )
    found = [c.data if isinstance(c, City) else as_path("cities", c) for c in cities]
    for path in found:
        if isinstance(path, Path):  # So that a mistake is reported without the wait for torch.
            store.read_digest(path, "city")
    return found


@summary_of.register
def _base(base: Base) -> Summary:
    return base_summary(base.data.card, base.digest)
