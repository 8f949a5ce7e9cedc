"""What identifies the running code."""

import hashlib
from collections.abc import Iterable
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

VERSION = version("eupas")

FOLDERS = tuple(Path(str(files(package))) for package in ("eupas.app", "eupas.model"))
"""All the code that decides an answer, wherever it is installed."""


def hash_source(folders: Iterable[Path]) -> str:
    """The same for any checkout or install of the same code, whatever its line endings."""
    digest = hashlib.sha256()
    for folder in folders:
        names = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.py"))
        if not names:
            raise RuntimeError(f"{folder} holds no source to hash. Install eupas with its source.")
        for name in names:
            digest.update(f"{name}\0{(folder / name).read_text(encoding='utf-8')}\0".encode())
    return digest.hexdigest()[:8]


CODE_VERSION = f"{VERSION}+{hash_source(FOLDERS)}"
"""Installs from two commits can share a release number, and must not share cached answers."""
