"""The files in a zip archive, and in the archives inside it."""

import zipfile
from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

from eupas.model.errors import EupasError, suggest

from ..limits import MAX_INNER_BYTES, MAX_MEMBERS, MAX_NESTING, check_unpacked
from .errors import reading
from .file import File, Scratch


def members(path: Path, pattern: str | None) -> list[File]:
    """All of them, or those that match. A File Geodatabase counts as one."""
    files = list(_Walk(path, pattern).files(File(path), 1))
    chosen = [file for file in files if pattern is None or matches(file.inner_name, pattern)]
    if pattern and not chosen:
        hint = suggest(pattern, [file.inner_name for file in files])
        raise EupasError(f"{path.name} has no member {pattern!r}. {hint}")
    return chosen


def matches(name: str, pattern: str) -> bool:
    """An inner archive that matches stands for all that it holds."""
    path, pattern = PurePosixPath(name), pattern.replace("\\", "/")
    wholes = [path, *(parent for parent in path.parents if parent.suffix.lower() == ".zip")]
    return any(pattern in (str(p), p.name) or fnmatch(str(p), pattern) for p in wholes)


def check_held_whole(file: File) -> None:
    """For a format that is itself a zip archive, and is unpacked into memory."""
    with zipfile.ZipFile(file.seekable()) as archive:
        entries = archive.infolist()
    size, packed = sum(e.file_size for e in entries), sum(e.compress_size for e in entries)
    check_unpacked(file.name, size, packed, whole=True)


class _Walk:
    """Sizes add up over all levels, and are checked as declared, before anything is unpacked."""

    def __init__(self, path: Path, pattern: str | None) -> None:
        self._path, self._pattern = path, pattern
        self._members = self._unpacked = self._copied = 0

    def files(self, outer: File, depth: int) -> Iterator[File]:
        sizes = self._listing(outer)
        databases = {_folder(file) for file in sizes if file.suffix == ".gdbtable"}
        parts = defaultdict(list)
        named = any(file.inner_name == self._pattern for file in sizes)
        archives = (file for file in sizes if file.suffix == ".zip")
        inner = [file for file in archives if not named or file.inner_name == self._pattern]
        if inner and depth == MAX_NESTING:
            raise self._past_limit(f"{MAX_NESTING} levels of zip archives")
        self._copied += sum(
            sizes[f] for f in {*inner, *(f for f in sizes if _folder(f) in databases)}
        )
        if self._copied > MAX_INNER_BYTES:
            raise self._past_limit(f"{MAX_INNER_BYTES / 1e9:.3g} GB of archives and geodatabases")
        for file in sizes:
            if _folder(file) in databases:
                parts[_folder(file)].append(file)
            elif file.suffix != ".zip":
                yield file
        for file in inner:
            scratch = Scratch()
            _copy(file, path := scratch.path / "inner.zip")
            yield from self.files(File(path, None, file.name, scratch), depth + 1)
        for folder, files in parts.items():
            # GDAL knows a geodatabase by its folder's extension, which an archive may have lost.
            scratch = Scratch()
            (path := scratch.path / "inner.gdb").mkdir()
            for file in files:
                _copy(file, path / PurePosixPath(file.name).name)
            name = folder if folder.lower().endswith(".gdb") else f"{folder}/data.gdb"
            yield File(path, None, name, scratch)

    def _listing(self, outer: File) -> dict[File, int]:
        with reading(outer.name), zipfile.ZipFile(outer.path) as archive:
            entries = sorted(archive.infolist(), key=lambda entry: entry.filename)
        self._members += len(entries)
        self._unpacked += sum(entry.file_size for entry in entries)
        check_unpacked(self._path.name, self._unpacked, self._path.stat().st_size)
        if self._members > MAX_MEMBERS:
            raise self._past_limit(f"{MAX_MEMBERS:,} files")
        sizes = {
            File(outer.path, entry.filename, outer.original, outer.scratch): entry.file_size
            for entry in entries
            if not entry.filename.endswith(("/", "\\"))
        }
        hidden = (".", "~$")
        return {f: n for f, n in sizes.items() if not PurePosixPath(f.name).name.startswith(hidden)}

    def _past_limit(self, limit: str) -> EupasError:
        return EupasError(
            f"{self._path.name} holds more than the limit of {limit}. Unpack it yourself, and "
            "give the path of the files that you need."
        )


def _folder(file: File) -> str:
    return file.name.rpartition("/")[0]


def _copy(file: File, path: Path) -> None:
    with reading(file.name), path.open("wb") as copy:
        copy.writelines(file.blocks())
