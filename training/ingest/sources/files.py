"""Files on disk as a source."""

import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa
from pyogrio.errors import DataLayerError, DataSourceError
from python_calamine import CalamineError

from eupas.model.errors import EupasError

from ..parsing.text import bare
from ..readers.csv_module import csv
from ..readers.delimited import open_delimited
from ..readers.file import File, expand, members
from ..readers.layers import open_layers
from ..readers.parquet import open_parquet
from ..readers.sheet import Batch, Sheet, SheetMaker
from ..readers.workbook import open_workbook
from ..report import listed
from ..spec import ReadOptions
from .source import Part, Selection, renamed

_READERS = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".txt", ".psv", ".dat", ""], open_delimited),
    **dict.fromkeys([".parquet", ".geoparquet", ".pq"], open_parquet),
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], open_workbook),
    **dict.fromkeys([".geojson", ".json", ".geojsonl", ".shp", ".gpkg", ".fgb"], open_layers),
}
_READ_ERRORS = (
    CalamineError,
    DataLayerError,
    DataSourceError,
    EOFError,
    NotImplementedError,
    OSError,
    UnicodeError,
    csv.Error,
    pa.ArrowException,
    zipfile.BadZipFile,
    zlib.error,
)


class AmbiguousError(EupasError):
    """Several members or layers of one file fit, and `key` must choose."""

    def __init__(self, name: str, key: str, choices: list[str]) -> None:
        super().__init__(f"Several parts of {name} fit: {listed(choices)}. Choose with `{key}`.")
        self.key, self.choices = key, choices


@dataclass(frozen=True)
class FileSource:
    """Paths or globs, relative to a folder. Each file that they match is a part."""

    folder: Path
    patterns: tuple[str, ...]

    def sizes(self) -> list[int]:
        return [path.stat().st_size for path in _data_paths(self.folder, self.patterns)]

    def open(self, options: ReadOptions) -> Iterator[Part]:
        return (_open(path, options) for path in _data_paths(self.folder, self.patterns))


@dataclass(frozen=True)
class _OpenFile:
    path: Path
    options: ReadOptions
    makers: list[tuple[File, SheetMaker]]
    unread: list[str]

    def select(self, columns: Sequence[str], prefer_shapes: bool = False) -> Selection:
        options = self.options
        names = {bare(column) for column in (*columns, *options.rename)}
        found = []
        for file, make in self.makers:
            with _reading(file.name):
                found.append((file, renamed(make(lambda c: bare(c) in names), options.rename)))
        chosen = _choose(self.path, found, options, columns, prefer_shapes)
        read = {sheet.name for sheet in chosen}
        skipped = self.unread + [sheet.name for _, sheet in found if sheet.name not in read]
        return Selection([_with_read_errors(sheet) for sheet in chosen], sorted(skipped))


def _choose(
    path: Path,
    found: list[tuple[File, Sheet]],
    options: ReadOptions,
    columns: Sequence[str],
    prefer_shapes: bool,
) -> list[Sheet]:
    """Among an archive's members, a workbook's sheets or a package's layers, by `columns`."""

    def fit(sheet: Sheet) -> tuple[int, bool, int]:
        hits = sum(map(sheet.has, columns))
        # With no column to go by, the widest table is the data and the others are notes.
        width = 0 if hits or sheet.shapes else len(sheet.columns)
        return hits, (prefer_shapes or not hits) and bool(sheet.shapes), width

    best = max(fit(sheet) for _, sheet in found)
    fitting = [(file, sheet) for file, sheet in found if fit(sheet) == best]
    files = list(dict.fromkeys(file for file, _ in fitting))
    # Members named alike but for their digits are months of one table, and none may be left out.
    series = {re.sub(r"\d+", "0", file.name) for file in files}
    unfitting = [s for f, s in found if f not in files and re.sub(r"\d+", "0", f.name) in series]
    for sheet in (fitting[0][1], *unfitting):
        sheet.require(columns)
    layers = _READERS[files[0].suffix] is open_layers
    if len(files) > 1 and not options.member and (layers or len({f.suffix for f in files}) > 1):
        raise AmbiguousError(path.name, "member", [str(file.member) for file in files])
    if layers and len(fitting) > len(files):
        raise AmbiguousError(path.name, "layer", [sheet.part for _, sheet in fitting])
    # Tables in an archive are parts of one whole, but a workbook's sheets are often alternatives.
    firsts = [next(sheet for owner, sheet in fitting if owner == file) for file in files]
    return [sheet for _, sheet in fitting] if options.sheet else firsts


def _data_paths(folder: Path, patterns: tuple[str, ...]) -> list[Path]:
    """The files of a section, less the companions (.dbf, .md) that a wide glob also matches."""
    paths = expand(folder, patterns)
    paths = [path for path in paths if File(path).suffix in (*_READERS, ".zip")] or paths
    stems: dict[Path, Path] = {}
    for path in paths:
        stem = path
        while stem.suffix and stem.suffix.lower() in (*_READERS, ".zip", ".gz"):
            stem = stem.with_suffix("")
        if (first := stems.setdefault(stem, path)) != path:
            raise EupasError(
                f"{first.name} and {path.name} look like one file in two forms, and would be "
                "counted twice. Narrow `path`, or rename one."
            )
    return paths


def _open(path: Path, options: ReadOptions) -> _OpenFile:
    with _reading(path.name):
        files = members(path, options.member) if File(path).suffix == ".zip" else [File(path)]
    makers, unread = [], [file.name for file in files if file.suffix == ".zip"]
    fault = EupasError(
        f"{path.name} holds nothing in a known format: {', '.join(filter(None, _READERS))}."
    )
    for file in files:
        if reader := _READERS.get(file.suffix):
            try:
                with _reading(file.name):
                    makers += [(file, make) for make in reader(file, options)]
            except EupasError as error:
                # An archive's metadata.json is no layer, and that must not stop the build.
                fault = error
                unread.append(file.name)
    if not makers:
        raise fault
    return _OpenFile(path, options, makers, unread)


def _with_read_errors(sheet: Sheet) -> Sheet:
    def read(positions: Sequence[int]) -> Iterator[Batch]:
        with _reading(sheet.name):
            yield from sheet.read(positions)

    return replace(sheet, read=read)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except _READ_ERRORS as error:
        raise EupasError(
            f"Cannot read {name}: it is damaged, incomplete, or not what its extension says "
            f"({str(error)[:200]})."
        ) from None
