"""The folder format of cities and checkpoints: JSON and safetensors under a manifest.

Data files are named after their content and the manifest is replaced last, in one rename, so a
folder is whole at every instant, whenever its writer dies.
"""

import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import safetensors.numpy
from pydantic import BaseModel, Field, ValidationError

from ..arrays import Array
from ..errors import EupasError

Kind = Literal["city", "checkpoint"]

FORMAT_VERSION = 2
MANIFEST = "manifest.json"
_STAGING = ".eupas-staging-"
_MADE_BY = {"city": "eupas build` or `eupas fetch", "checkpoint": "eupas train"}


class _Header(BaseModel):
    """What the manifest of every format version begins with."""

    format: Literal["eupas-city", "eupas-checkpoint"]
    format_version: Annotated[int, Field(ge=1)]


class _File(BaseModel):
    name: Annotated[str, Field(pattern=r"^[a-z]+-[0-9a-f]+\.(json|safetensors)$")]
    sha256: str


class _Manifest(_Header):
    meta: _File
    arrays: _File

    @property
    def digest(self) -> str:
        return _sha256((self.meta.sha256 + self.arrays.sha256).encode())[:16]


@dataclass(frozen=True)
class Contents:
    meta: Mapping[str, Any]
    arrays: Mapping[str, Array]
    version: int = FORMAT_VERSION


def check_destination(folder: Path, kind: Kind) -> None:
    """Refuse a path that holds anything other than a `kind` which this release can replace."""
    if not folder.exists():
        return
    if folder.is_dir() and all(p.name.startswith(_STAGING) for p in folder.iterdir()):
        return
    try:
        _manifest(folder, kind)
    except EupasError as error:
        raise EupasError(f"Will not overwrite {folder}: choose another path. {error}") from None


def write(folder: Path, kind: Kind, contents: Contents) -> str:
    """Write atomically and return the digest. Other files in the folder are left alone."""
    check_destination(folder, kind)
    replaced = _manifest(folder, kind) if (folder / MANIFEST).exists() else None
    # An existing folder may be a mount point, and a rename cannot cross one.
    staging = (folder if folder.exists() else folder.parent) / f"{_STAGING}{uuid.uuid4().hex}"
    staging.mkdir(parents=True)
    try:
        arrays = {k: np.asarray(v, order="C") for k, v in contents.arrays.items()}
        manifest = _Manifest(
            format="eupas-city" if kind == "city" else "eupas-checkpoint",
            format_version=contents.version,
            meta=_stage(staging, "meta-{}.json", json.dumps(contents.meta, indent=1).encode()),
            arrays=_stage_arrays(staging, arrays),
        )
        _write_durably(staging / MANIFEST, manifest.model_dump_json(indent=1).encode())
        names = [manifest.meta.name, manifest.arrays.name]
        if folder.exists():
            for name in [*names, MANIFEST]:
                (staging / name).replace(folder / name)
        else:
            staging.rename(folder)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    if replaced:
        for name in {replaced.meta.name, replaced.arrays.name}.difference(names):
            (folder / name).unlink(missing_ok=True)
    return manifest.digest


def read(folder: Path, kind: Kind) -> tuple[Contents, str]:
    """The verified contents of a folder, and their digest."""
    manifest = _manifest(folder, kind)
    meta = json.loads(_verified(folder, manifest.meta, kind))
    arrays = safetensors.numpy.load(_verified(folder, manifest.arrays, kind))
    return Contents(meta, arrays, manifest.format_version), manifest.digest


def read_digest(folder: Path, kind: Kind) -> str:
    """The digest that a folder claims, from its manifest alone."""
    return _manifest(folder, kind).digest


def _manifest(folder: Path, kind: Kind) -> _Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        reason = f"it has no {MANIFEST}" if folder.exists() else "it does not exist"
        raise EupasError(f"{folder} is not a {kind}: {reason}. `{_MADE_BY[kind]}` makes one.")
    text = path.read_bytes()
    try:
        header = _Header.model_validate_json(text)
        if header.format != f"eupas-{kind}":
            raise EupasError(f"{folder} is a {header.format.removeprefix('eupas-')}, not a {kind}.")
        if header.format_version > FORMAT_VERSION:
            raise EupasError(
                f"{folder} has the newer format version {header.format_version}, and this release "
                f"reads up to {FORMAT_VERSION}. Upgrade EUPAS."
            )
        return _Manifest.model_validate_json(text)
    except ValidationError:
        raise EupasError(f"{path} is damaged, or is not the manifest of a {kind}.") from None


def _verified(folder: Path, file: _File, kind: Kind) -> bytes:
    try:
        data = (folder / file.name).read_bytes()
    except FileNotFoundError:
        fault = "is missing"
    else:
        if _sha256(data) == file.sha256:
            return data
        fault = "does not match its checksum"
    raise EupasError(
        f"The {kind} {folder} is damaged: {file.name} {fault}. "
        f"Copy it again, or remake it with `{_MADE_BY[kind]}`."
    )


def _stage(staging: Path, pattern: str, data: bytes) -> _File:
    checksum = _sha256(data)
    file = _File(name=pattern.format(checksum[:12]), sha256=checksum)
    _write_durably(staging / file.name, data)
    return file


def _stage_arrays(staging: Path, arrays: dict[str, Array]) -> _File:
    """Straight to disk, since the file's bytes would be one more copy of every array."""
    path = staging / "arrays"
    path.touch()
    mode = path.stat().st_mode
    try:
        safetensors.numpy.save_file(arrays, path)
    except safetensors.SafetensorError as error:
        raise OSError(str(error)) from None
    path.chmod(mode)  # The library writes a file that only its owner can read.
    with path.open("r+b") as written:
        checksum = hashlib.file_digest(written, "sha256").hexdigest()
        os.fsync(written.fileno())
    file = _File(name=f"arrays-{checksum[:12]}.safetensors", sha256=checksum)
    path.rename(staging / file.name)
    return file


def _write_durably(path: Path, data: bytes) -> None:
    with path.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
