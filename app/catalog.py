"""The checkpoints being served, and their replacement when a folder is retrained."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path

from eupas.model.errors import EupasError, not_found
from eupas.model.storage import store
from eupas.model.storage.checkpoint import Checkpoint, load_checkpoint

log = logging.getLogger(__name__)


class Catalog:
    """A request takes each checkpoint that it needs just once, so a reload mixes nothing."""

    def __init__(self, folders: Sequence[Path], prepare: Callable[[Checkpoint], None]) -> None:
        """`prepare` sees each checkpoint before it is served, and may refuse it by raising."""
        checkpoints = [load_checkpoint(folder) for folder in folders]
        names = _names(folders, checkpoints)
        for checkpoint in checkpoints:
            prepare(checkpoint)
        self._prepare = prepare
        self._folders = dict(zip(names, folders, strict=True))
        self.checkpoints = dict(zip(names, checkpoints, strict=True))
        self.refused: dict[str, object] = {}
        """For each city whose folder holds a bad checkpoint, the state of that folder."""

    @property
    def digests(self) -> tuple[str, ...]:
        return tuple([checkpoint.digest for checkpoint in self.checkpoints.values()])

    def select(self, city: str | None) -> tuple[str, Checkpoint]:
        name = next(iter(self.checkpoints)) if city is None else city
        if name not in self.checkpoints:
            raise not_found("city", name, self.checkpoints)
        return name, self.checkpoints[name]

    def refresh(self) -> None:
        for name, folder in self._folders.items():
            self._refresh(name, folder)

    def _refresh(self, name: str, folder: Path) -> None:
        # A copy caught halfway is tried again once it moves on.
        state = store.state(folder)
        if self.refused.get(name) == state:
            return
        try:
            if store.read_digest(folder, "checkpoint") != self.checkpoints[name].digest:
                checkpoint = load_checkpoint(folder)
                self._prepare(checkpoint)
                self.checkpoints[name] = checkpoint
                log.info("Serving %s from the new checkpoint %s.", name, checkpoint.digest)
        except Exception as error:
            self.refused[name] = state
            log.error("Still serving the previous checkpoint of %s. %s", name, error)
        else:
            self.refused.pop(name, None)


def _names(folders: Sequence[Path], checkpoints: Sequence[Checkpoint]) -> list[str]:
    """Each city's own name or, where two checkpoints share it, their folders' names."""
    cities = [checkpoint.city.name for checkpoint in checkpoints]
    names = [
        city if cities.count(city) == 1 else folder.absolute().name
        for city, folder in zip(cities, folders, strict=True)
    ]
    for name in names:
        if names.count(name) > 1:
            raise EupasError(f"Two checkpoints would be served as {name!r}. Rename one's folder.")
    return names
