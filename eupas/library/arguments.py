"""Checks on the library's own arguments."""

import os
from pathlib import Path
from typing import get_args

from eupas.model.errors import ArgumentError, suggest
from eupas.model.settings import Device

PathLike = str | os.PathLike[str]


def as_path(argument: str, path: object) -> Path:
    if not isinstance(path, str | os.PathLike) or not os.fspath(path):
        given = repr(path) if isinstance(path, str) else type(path).__name__
        raise ArgumentError(f"{argument}: Give a path, and not {given}.")
    return Path(path).expanduser()


def check_device(device: object) -> None:
    if device not in get_args(Device):
        raise ArgumentError(f"device: Unknown device {device!r}. {suggest('', get_args(Device))}")
