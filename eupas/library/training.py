"""`eupas.train`."""

import os
from typing import Any

from eupas.library.arguments import PathLike, as_path, check_device
from eupas.library.base import Base, load_base
from eupas.library.city import City, load_city
from eupas.library.computing import with_gradients
from eupas.library.imports import importing
from eupas.library.model import Model
from eupas.library.progress import Progress, check_progress, showing
from eupas.model.errors import ArgumentError
from eupas.model.settings import Device, settings_for
from eupas.model.storage.checkpoint import as_stored


def train(
    city: City | PathLike,
    model: str = "eupas",
    *,
    base: Base | PathLike | None = None,
    seed: int = 0,
    epochs: int | None = None,
    device: Device = "auto",
    progress: Progress = True,
    **settings: Any,
) -> Model:
    """Learn the embeddings, a head for every target, and a forecaster for every history.

    `base`, from `eupas.pretrain`, brings what other cities taught. It and `city` may be folders.
    `model` names a configuration, and further keywords change its settings, such as `defence=0`.
    The model keeps `device` and `progress` for its questions.
    """
    chosen = settings_for(str(model), seed=seed, epochs=epochs, **settings)
    check_device(device)
    check_progress(progress)
    if isinstance(city, str | os.PathLike):
        city = load_city(city)
    if not isinstance(city, City):
        raise ArgumentError(
            f"city: Give one from `eupas.build`, or its folder, and not {type(city).__name__}."
        )
    if not (base is None or isinstance(base, Base)):
        base = load_base(as_path("base", base))
    with importing():
        from eupas.model.devices import pick_device
        from eupas.training.fit import trainer
    on = pick_device(device)
    with showing(progress, f"Training {model} on {city.name} ({on})") as advance, with_gradients():
        checkpoint = trainer.train(city.data, chosen, on, advance, base.data if base else None)
    return Model(as_stored(checkpoint), device=device, progress=progress)
