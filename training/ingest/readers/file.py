"""The files that a path stands for: globs expanded, archives looked into."""

import glob
import gzip
import io
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from typing import IO, cast

from eupas.model.errors import EupasError, suggest

from ..limits import check_unpacked


@dataclass(frozen=True)
class File:
    """A file on disk or in a zip archive. Either may be gzipped."""

    path: Path
    member: str | None = None

    @property
    def name(self) -> str:
        """Without its folder, so that a stored report says nothing of the machine."""
        return f"{self.path.name}/{self.member}" if self.member else self.path.name

    @property
    def gzipped(self) -> bool:
        return self.name.lower().endswith(".gz")

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name.lower().removesuffix(".gz")).suffix

    @contextmanager
    def open(self) -> Iterator[tuple[IO[bytes], Callable[[], float]]]:
        """The unpacked bytes, and a function that tells what share of them has been read."""
        with ExitStack() as stack:
            if self.member:
                archive = stack.enter_context(zipfile.ZipFile(self.path))
                entry = archive.getinfo(self.member)
                if entry.flag_bits & 1:
                    raise EupasError(f"{self.name} has a password. Unpack it first.")
                stored, size = stack.enter_context(archive.open(entry)), entry.file_size
            else:
                stored, size = stack.enter_context(self.path.open("rb")), self.path.stat().st_size
            stream = cast(IO[bytes], gzip.GzipFile(fileobj=stored)) if self.gzipped else stored

            def share_read() -> float:
                if self.gzipped:  # Unlike a zip archive, it does not declare its size.
                    check_unpacked(self.name, stream.tell(), stored.tell())
                return stored.tell() / max(size, 1)

            yield stream, share_read

    def seekable(self) -> Path | io.BytesIO:
        """For formats that cannot be read as a stream."""
        return io.BytesIO(self.unpacked()) if self.member or self.gzipped else self.path

    def unpacked(self) -> bytes:
        whole = io.BytesIO()
        with self.open() as (stream, _):
            while block := stream.read(2**24):
                whole.write(block)
                check_unpacked(self.name, whole.tell(), self.path.stat().st_size, whole=True)
        return whole.getvalue()


def expand(folder: Path, patterns: tuple[str, ...]) -> list[Path]:
    """Each file once, in a fixed order."""
    found = [path for pattern in patterns for path in _matches(folder, pattern)]
    return sorted({path.resolve(): path for path in found}.values())


def _matches(folder: Path, pattern: str) -> list[Path]:
    path = folder / Path(pattern).expanduser()
    if path.is_file():
        return [path]
    if "://" in pattern:
        raise EupasError(f"{pattern} is an address. Download the file, and give its path.")
    if path.is_dir():
        raise EupasError(f'{pattern} is a folder. Name its files, as in "{pattern}/*.csv".')
    names = glob.glob(str(Path(pattern).expanduser()), root_dir=folder, recursive=True)  # noqa: PTH207
    # A workbook that is open in Excel has a lock file beside it.
    files = [folder / name for name in names if not Path(name).name.startswith("~$")]
    if files := [file for file in files if file.is_file()]:
        return files
    beside = sorted(file.name for file in path.parent.glob("*"))
    raise EupasError(f"No file matches {path}. {suggest(path.name, beside) if beside else ''}")


def members(path: Path, pattern: str | None) -> list[File]:
    """The files in a zip archive, or those of them that match."""
    with zipfile.ZipFile(path) as archive:
        check_archive(path.name, archive)
        names = sorted({entry.filename for entry in archive.infolist() if not entry.is_dir()})
    names = [name for name in names if not PurePosixPath(name).name.startswith(".")]
    if pattern:
        chosen = [n for n in names if pattern in (n, PurePosixPath(n).name) or fnmatch(n, pattern)]
        if not chosen:
            raise EupasError(f"{path.name} has no member {pattern!r}. {suggest(pattern, names)}")
        names = chosen
    return [File(path, name) for name in names]


def check_archive(name: str, archive: zipfile.ZipFile, whole: bool = False) -> None:
    entries = archive.infolist()
    size, packed = sum(e.file_size for e in entries), sum(e.compress_size for e in entries)
    check_unpacked(name, size, packed, whole)
