"""The folder in which pretraining keeps its samples and its progress, so that it can resume."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch

from eupas.model.storage import atomic


@dataclass(frozen=True)
class Workspace:
    """Each entry is tensors and plain values, under a name that says what they were made from."""

    folder: Path

    def __contains__(self, name: str) -> bool:
        return self._path(name).exists()

    def read(self, name: str) -> Any:
        """The tensors are mapped, so that only the rows which are used take memory."""
        return torch.load(self._path(name), "cpu", weights_only=True, mmap=os.name != "nt")

    def write(self, name: str, value: object) -> None:
        # Through memory, since torch reports a full disk as an error of its own.
        torch.save(value, buffer := BytesIO())
        with atomic.replacing(self._path(name)) as staged:
            staged.write_bytes(buffer.getbuffer())

    def _path(self, name: str) -> Path:
        return self.folder / f"{name}.pt"


@contextmanager
def workspace_for(output: Path | None) -> Iterator[Workspace]:
    """Beside the output or, if that is a folder already, inside it. Success removes it.

    Without an output nothing can resume, and the folder is a temporary one.
    """
    if output is None:
        with TemporaryDirectory(prefix="eupas-") as scratch:
            yield Workspace(Path(scratch))
        return
    folder = unfinished(output)
    with atomic.writing(output):
        folder.parent.mkdir(parents=True, exist_ok=True)
    with atomic.locked(atomic.lock_file(folder)):
        with atomic.writing(output):
            folder.mkdir(0o700, exist_ok=True)
        try:
            yield Workspace(folder)
        except BaseException:
            if not any(folder.iterdir()):
                folder.rmdir()
            raise
        shutil.rmtree(folder, ignore_errors=True)


def unfinished(output: Path) -> Path:
    """An existing folder may be a mount point, and the only place that can be written."""
    target = atomic.followed(output).absolute()
    name = atomic.lock_file(target).with_suffix(".pretraining").name
    return (target if target.is_dir() else target.parent) / name
