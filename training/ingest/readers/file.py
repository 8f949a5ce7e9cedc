"""The files that a path stands for, and their bytes."""

import glob
import gzip
import io
import shutil
import tempfile
import weakref
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from copy import copy
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import IO, cast

from eupas.model.errors import EupasError, suggest

from ..limits import MAX_PARSED_BYTES, check_unpacked
from . import gdal

_DEFLATE64 = 9


class Scratch:
    """A temporary folder that lasts while anything refers to it."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="eupas-"))
        weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)


@dataclass(frozen=True)
class File:
    """A file on disk or in a zip archive. Either may be gzipped."""

    path: Path
    member: str | None = None
    original: str = ""
    """Where `path` is a temporary copy, the name of what it was made from."""
    scratch: Scratch | None = field(default=None, compare=False)

    @property
    def name(self) -> str:
        """Without its folder, so that a stored report says nothing of the machine."""
        outer = self.original or self.path.name
        return f"{outer}/{_with_slashes(self.member)}" if self.member else outer

    @property
    def inner_name(self) -> str:
        """Its name inside the outermost archive."""
        return self.name.partition("/")[2]

    @property
    def gzipped(self) -> bool:
        return (self.member or self.path.name).lower().endswith(".gz")

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name.lower().removesuffix(".gz")).suffix

    @property
    def in_gdal(self) -> str:
        """The path under which GDAL finds its stored bytes."""
        path = str(self.path.absolute())
        return f"/vsizip/{{{path}}}/{_with_slashes(self.member)}" if self.member else path

    @contextmanager
    def open(self) -> Iterator[tuple[IO[bytes], Callable[[], float]]]:
        """The unpacked bytes, and a function that tells what share of them has been read."""
        with ExitStack() as stack:
            if self.member:
                archive = stack.enter_context(zipfile.ZipFile(self.path))
                entry = archive.getinfo(self.member)
                stored, size = stack.enter_context(self._entry(archive, entry)), entry.file_size
            else:
                stored, size = stack.enter_context(self.path.open("rb")), self.path.stat().st_size
            stream = cast(IO[bytes], gzip.GzipFile(fileobj=stored)) if self.gzipped else stored

            def share_read() -> float:
                if self.gzipped:  # Unlike a zip archive, it does not declare its size.
                    check_unpacked(self.name, stream.tell(), stored.tell())
                return stored.tell() / max(size, 1)

            yield stream, share_read

    def _entry(self, archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
        if entry.flag_bits & 1:
            raise EupasError(f"{self.name} has a password. Unpack it first.")
        if entry.compress_type != _DEFLATE64:
            return archive.open(entry)
        # Windows packs large files so. GDAL unpacks them, and zipfile checks the size and checksum.
        plain = copy(entry)
        plain.compress_type, plain.compress_size = zipfile.ZIP_STORED, entry.file_size
        unpacked = io.BufferedReader(gdal.Stream(self.in_gdal))
        return cast(IO[bytes], zipfile.ZipExtFile(unpacked, "r", plain, close_fileobj=True))

    def blocks(self) -> Iterator[bytes]:
        with self.open() as (stream, share_read):
            while block := stream.read(2**24):
                share_read()
                yield block

    def seekable(self) -> Path | io.BytesIO:
        """For formats that cannot be read as a stream."""
        return io.BytesIO(self.unpacked()) if self.member or self.gzipped else self.path

    def unpacked(self) -> bytes:
        whole = io.BytesIO()
        for block in self.blocks():
            whole.write(block)
            check_unpacked(self.name, whole.tell(), self.path.stat().st_size, whole=True)
        return whole.getvalue()

    def to_parse(self) -> bytes:
        """For JSON or XML that becomes Python's objects, which take several times its size."""
        data = bytearray()
        for block in self.blocks():
            data += block
            if len(data) > MAX_PARSED_BYTES:
                raise EupasError(
                    f"{self.name} is past the limit of {MAX_PARSED_BYTES / 1e6:.0f} MB for its "
                    "format. Download it as CSV, GeoJSON or .osm.pbf."
                )
        return bytes(data)


def _with_slashes(member: str) -> str:
    """Older versions of PowerShell write Windows's separator into an archive."""
    return member.replace("\\", "/")


def expand(folder: Path, patterns: tuple[str, ...]) -> list[Path]:
    """Each file once, in a fixed order."""
    found = [path for pattern in patterns for path in _matches(folder, pattern)]
    return sorted({path.resolve(): path for path in found}.values())


def _is_data(path: Path) -> bool:
    """A File Geodatabase is a folder."""
    return path.is_file() or (path.suffix.lower() == ".gdb" and path.is_dir())


def _matches(folder: Path, pattern: str) -> list[Path]:
    path = folder / Path(pattern).expanduser()
    if _is_data(path):
        return [path]
    if "://" in pattern:
        raise EupasError(f"{pattern} is an address. Download the file, and give its path.")
    if path.is_dir():
        raise EupasError(f'{pattern} is a folder. Name its files, as in "{pattern}/*.csv".')
    names = glob.glob(str(Path(pattern).expanduser()), root_dir=folder, recursive=True)  # noqa: PTH207
    # A workbook that is open in Excel has a lock file beside it.
    files = [folder / name for name in names if not Path(name).name.startswith("~$")]
    if files := list(filter(_is_data, files)):
        return files
    beside = sorted(file.name for file in path.parent.glob("*"))
    raise EupasError(f"No file matches {path}. {suggest(path.name, beside) if beside else ''}")
