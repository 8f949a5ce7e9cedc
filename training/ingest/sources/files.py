"""Files on disk as a source."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from eupas.model.errors import EupasError

from ..parsing.text import bare
from ..readers.archive import members
from ..readers.delimited import open_delimited
from ..readers.errors import reading
from ..readers.file import File, expand
from ..readers.geojson import open_json
from ..readers.gtfs import only_stops
from ..readers.layers import open_layers
from ..readers.osm import CATEGORY, open_osm
from ..readers.parquet import open_parquet
from ..readers.sheet import Batch, Sheet, SheetMaker, Wanted
from ..readers.workbook import open_workbook
from ..spec import ReadOptions
from .choice import best_fitting, check_none_lost, choose, rival_members
from .source import Part, Selection, Source, renamed

_READERS: dict[str, Callable[[File, ReadOptions], list[SheetMaker]]] = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".txt", ".psv", ".dat", ""], open_delimited),
    **dict.fromkeys([".parquet", ".geoparquet", ".pq"], open_parquet),
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], open_workbook),
    **dict.fromkeys([".geojson", ".json", ".topojson", ".geojsonl", ".geojsons"], open_json),
    **dict.fromkeys([".jsonl", ".ndjson"], open_json),
    **dict.fromkeys([".shp", ".gpkg", ".fgb", ".gdb", ".kml", ".kmz"], open_layers),
    **dict.fromkeys([".osm", ".pbf"], open_osm),
}
_NOT_READ = {
    **dict.fromkeys([".7z", ".rar", ".tar", ".tgz", ".bz2", ".xz", ".zst"], "Unpack it first."),
    **dict.fromkeys([".crdownload", ".part"], "Its download did not finish."),
    ".xlsb": "Save it as .xlsx.",
}
"""Files that hold rows, and so must not be passed over as a glob's or an archive's others are."""


@dataclass(frozen=True)
class FileSource:
    """Paths or globs, relative to a folder. Each file that they match is a part."""

    folder: Path
    patterns: tuple[str, ...]

    def paths(self) -> list[Path]:
        """Less the companions (.dbf, .md) that a wide glob also matches."""
        paths = expand(self.folder, self.patterns)
        paths = [p for p in paths if File(p).suffix in (*_READERS, *_NOT_READ, ".zip")] or paths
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

    def sizes(self) -> list[int]:
        return [path.stat().st_size for path in self.paths()]

    def open(self, options: ReadOptions) -> Iterator[Part]:
        return (_open(path, options) for path in self.paths())


def default_category(source: Source) -> str | None:
    """The column that sorts a source's places into kinds, where its format has one."""
    paths = source.paths() if isinstance(source, FileSource) else []
    return CATEGORY if {_READERS.get(File(path).suffix) for path in paths} == {open_osm} else None


@dataclass(frozen=True)
class _OpenFile:
    path: Path
    options: ReadOptions
    makers: list[tuple[File, SheetMaker]]
    faults: dict[File, EupasError]

    def select(
        self, columns: Sequence[str], prefer_shapes: bool = False, summed: Sequence[str] = ()
    ) -> Selection:
        options, found = self.options, []
        old = [old for old, new in options.rename.items() if bare(new) in map(bare, summed)]
        wanted = Wanted((*columns, *options.rename), (*summed, *old))
        for file, make in self.makers:
            with reading(file.name):
                found.append((file, only_stops(renamed(make(wanted), options.rename), wanted)))
        fitting = best_fitting(found, columns, prefer_shapes)
        check_none_lost(found, fitting, self.faults, columns)
        chosen = choose(self.path.name, found, fitting, options)
        unread = {sheet.name for _, sheet in found} - {sheet.name for sheet in chosen}
        return Selection(
            [_with_read_errors(sheet) for sheet in chosen],
            sorted(unread | {file.name for file in self.faults}),
            rival_members(found, chosen[0]) if unread and not columns else [],
        )


def _open(path: Path, options: ReadOptions) -> _OpenFile:
    files = members(path, options.member) if File(path).suffix == ".zip" else [File(path)]
    makers, faults = [], {}
    for file in files:
        if remedy := _NOT_READ.get(file.suffix):
            faults[file] = EupasError(f"Cannot read {file.name}. {remedy}")
        elif reader := _READERS.get(file.suffix):
            try:
                with reading(file.name):
                    makers += [(file, make) for make in reader(file, options)]
            except EupasError as error:
                faults[file] = error  # It may be no more than the archive's notes.
    if not makers:
        known = ", ".join(filter(None, _READERS))
        unknown = EupasError(f"{path.name} holds nothing in a known format: {known}.")
        raise next(reversed(faults.values()), unknown)
    return _OpenFile(path, options, makers, faults)


def _with_read_errors(sheet: Sheet) -> Sheet:
    def read(positions: Sequence[int]) -> Iterator[Batch]:
        with reading(sheet.name):
            yield from sheet.read(positions)

    return replace(sheet, read=read)
