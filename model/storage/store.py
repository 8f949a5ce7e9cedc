"""The folder format of cities, checkpoints and bases: JSON and safetensors under a manifest.

Data files are named after their content and the manifest is replaced last, in one rename, so a
folder is whole at every instant, whenever its writer dies. Writers take turns. A reader writes
nothing, and starts again if the manifest was replaced under it.
"""

import hashlib
import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import numpy as np
import safetensors.numpy
from pydantic import BaseModel, Field, ValidationError

from ..arrays import Array
from ..errors import EupasError
from . import atomic

Kind = Literal["city", "checkpoint", "base"]

FORMAT_VERSION = 2
MANIFEST = "manifest.json"
_DATA_FILE = re.compile(r"meta-([0-9a-f]{12})\.json|arrays-([0-9a-f]{12})\.safetensors")
_SYSTEM_FILE = re.compile(
    r"\..*|lost\+found|(eh)?thumbs\.db|desktop\.ini|icon\r|system volume information"
    r"|\$recycle\.bin|[#@]recycle|[#~]snapshot|@recently-snapshot|@eadir|__macosx",
    re.IGNORECASE,
)
"""What a file system, a file server or a desktop puts in a folder that its user sees as empty."""
_Format = Literal["eupas-city", "eupas-checkpoint", "eupas-base"]
_FORMATS: dict[Kind, _Format] = dict(zip(get_args(Kind), get_args(_Format), strict=True))
_MADE_BY = {
    "city": "eupas build` or `eupas fetch",
    "checkpoint": "eupas train",
    "base": "eupas pretrain",
}


class _Header(BaseModel):
    """What the manifest of every format version begins with."""

    format: _Format
    format_version: Annotated[int, Field(ge=1)]


class _File(BaseModel):
    name: Annotated[str, Field(pattern=r"^[a-z]+-[0-9a-f]+\.(json|safetensors)$")]
    sha256: str


class _Manifest(_Header):
    meta: _File
    arrays: _File

    @property
    def names(self) -> list[str]:
        return [self.meta.name, self.arrays.name]

    @property
    def digest(self) -> str:
        return _digest(self.meta.sha256, self.arrays.sha256)


@dataclass(frozen=True)
class Contents:
    meta: Mapping[str, Any]
    arrays: Mapping[str, Array]
    version: int = FORMAT_VERSION


def check_destination(folder: Path, kind: Kind) -> None:
    """Refuse a path that cannot be written, or holds anything but a `kind` fit to replace."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if nearest == folder and not _is_empty(folder):
        try:
            _manifest(folder, kind)
        except EupasError as error:
            raise EupasError(f"Will not overwrite {folder}: choose another path. {error}") from None
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise EupasError(f"Cannot write {folder}: {nearest} is not a folder that you may write in.")


def write(folder: Path, kind: Kind, contents: Contents) -> str:
    """Write atomically and return the digest. Other files in the folder are left alone."""
    with atomic.writing(folder):
        check_destination(folder, kind)
        target = atomic.followed(folder)
        # A new folder is staged beside its path, so that it appears whole.
        if not folder.exists() or atomic.lock_file(target).exists():
            with atomic.staging(target) as staging:
                if not folder.exists():  # Unless the writer before this one has made it.
                    digest = _write_into(staging / kind, kind, contents)
                    atomic.publish(staging / kind, target)
                    return digest
        return _write_into(folder, kind, contents)


def read(folder: Path, kind: Kind) -> tuple[Contents, str]:
    """The verified contents of a folder, and their digest."""
    while True:
        before = _stamp(folder / MANIFEST)
        try:
            manifest = _manifest(folder, kind)
            meta, arrays = (_verified(folder, f, kind) for f in (manifest.meta, manifest.arrays))
        except (EupasError, OSError):
            if _stamp(folder / MANIFEST) == before:
                raise
        else:
            found = json.loads(meta), safetensors.numpy.load(arrays), manifest.format_version
            return Contents(*found), manifest.digest


def round_trip(contents: Contents) -> tuple[Contents, str]:
    """What `read` would give after `write`, with no folder."""
    meta, arrays = _meta_bytes(contents), _in_c_order(contents)
    digest = _digest(_sha256(meta), _sha256(safetensors.numpy.save(arrays)))
    return Contents(json.loads(meta), arrays, contents.version), digest


def state(folder: Path) -> dict[str, tuple[int, ...]]:
    """Changes with the manifest or any data file, and with nothing else in the folder."""
    names = [MANIFEST]
    with suppress(OSError):
        names += [path.name for path in folder.iterdir() if _DATA_FILE.fullmatch(path.name)]
    return {name: _stamp(folder / name) for name in names}


def holds(folder: Path, kind: Kind) -> bool:
    with suppress(EupasError, OSError):
        return bool(_manifest(folder, kind))
    return False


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


def _stamp(path: Path) -> tuple[int, ...]:
    try:
        with path.open("rb") as file:  # NFS may answer a plain stat from its cache.
            found = os.fstat(file.fileno())
    except OSError:
        return ()
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns


def _is_empty(folder: Path) -> bool:
    return folder.is_dir() and all(
        _SYSTEM_FILE.fullmatch(path.name) or _is_data(path) for path in folder.iterdir()
    )


def _is_data(path: Path) -> bool:
    """By its content too, since a user's `meta-202401311200.json` has a name of the same form."""
    if named := _DATA_FILE.fullmatch(path.name):
        with suppress(OSError):
            return _checksum(path).startswith(named[1] or named[2])
        return not path.exists()  # Another writer has just removed it.
    return False


def _write_into(folder: Path, kind: Kind, contents: Contents) -> str:
    # Staged inside, since the folder may be a mount point, and a rename cannot cross one.
    with atomic.staging(folder / MANIFEST) as staging:
        check_destination(folder, kind)
        old_names = _manifest(folder, kind).names if (folder / MANIFEST).exists() else []
        for path in folder.iterdir():
            if path.name not in old_names and _is_data(path):  # A killed writer left it.
                _remove(path)
        new = _stage(staging, kind, contents)
        for name, replaced in zip_longest(new.names, old_names):
            atomic.publish(staging / name, folder / name, like=folder / (replaced or name))
        atomic.publish(staging / MANIFEST, folder / MANIFEST)
        for name in set(old_names).difference(new.names):
            _remove(folder / name)
    return new.digest


def _remove(path: Path) -> None:
    with suppress(OSError):  # On Windows a reader may have it open. The next writer tries again.
        path.unlink()


def _stage(staging: Path, kind: Kind, contents: Contents) -> _Manifest:
    meta, arrays = staging / "meta.json", staging / "arrays.safetensors"
    meta.write_bytes(_meta_bytes(contents))
    try:
        # Straight to disk, since the file's bytes would be one more copy of every array.
        safetensors.numpy.save_file(_in_c_order(contents), arrays)
    except safetensors.SafetensorError as error:
        raise OSError(str(error)) from None
    arrays.chmod(meta.stat().st_mode)  # The library writes a file that only its owner can read.
    manifest = _Manifest(
        format=_FORMATS[kind],
        format_version=contents.version,
        meta=_name_by_content(meta),
        arrays=_name_by_content(arrays),
    )
    (staging / MANIFEST).write_bytes(manifest.model_dump_json(indent=1).encode())
    return manifest


def _meta_bytes(contents: Contents) -> bytes:
    return json.dumps(contents.meta, indent=1).encode()


def _in_c_order(contents: Contents) -> dict[str, Array]:
    return {key: np.asarray(array, order="C") for key, array in contents.arrays.items()}


def _digest(meta: str, arrays: str) -> str:
    return _sha256((meta + arrays).encode())[:16]


def _name_by_content(path: Path) -> _File:
    checksum = _checksum(path)
    named = path.rename(path.with_stem(f"{path.stem}-{checksum[:12]}"))
    return _File(name=named.name, sha256=checksum)


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
