"""A commented city.toml, from the first rows of each file."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from pydantic import ValidationError

from eupas.model.errors import EupasError

from ..parsing.text import is_number
from ..sections.regions import read_regions
from ..sources.files import FileSource
from ..spatial.areas import polygon_column
from ..spatial.regions import Regions
from ..spec import InputSpec, ReadOptions, RegionsSpec, explain
from .inputs import is_matrix, write_districts, write_table, write_target, write_trips
from .places import Candidate, candidates
from .regions import id_and_name, lacks_header
from .sample import Sample, take_sample, without_header
from .section import Option, Section, toml, toml_key

_PREFACE = "# Paths are relative to this file. Read the lines marked CHECK, then run `eupas build`."


@dataclass(frozen=True)
class Files:
    """Paths or globs, as given on the command line."""

    regions: str
    trips: str
    tables: Mapping[str, str]
    targets: Mapping[str, str] = field(default_factory=dict)
    districts: str | None = None
    h3: int | None = None
    crs: str | None = None
    encoding: str | None = None


@dataclass(frozen=True)
class Draft:
    text: str
    doubts: list[str]


def draft(files: Files, folder: Path, name: str | None = None) -> Draft:
    """The text of a city.toml that will be saved in `folder`."""
    inputs = [
        ("trips", "", files.trips),
        *(("tables", key, path) for key, path in files.tables.items()),
        *(("targets", key, path) for key, path in files.targets.items()),
        *([("districts", "", files.districts)] if files.districts else []),
    ]
    try:
        opened = [_open(kind, key, path, files, folder) for kind, key, path in inputs]
        first, areas = _open("regions", "", files.regions, files, folder)
        spec = _regions(first, areas, files, [sample for _, sample in opened])
    except ValidationError as error:
        raise EupasError(explain(error)) from None
    regions = read_regions(spec)
    for (kind, key, _), (section, sample) in zip(inputs, opened, strict=True):
        ranked = candidates(sample, regions, spec.id or "h3")
        if _header_is_a_row(sample, ranked, regions):
            names = [f"column {i + 1}" for i in range(len(sample.cells.sheet.columns))]
            sample = without_header(sample, section, names, areas=False)
            ranked = candidates(sample, regions, spec.id or "h3")
        match kind:
            case "trips":
                write_trips(section, sample, ranked, regions)
            case "tables":
                write_table(section, sample, ranked)
            case "targets":
                write_target(section, sample, ranked, key)
            case "districts":
                write_districts(section, sample, ranked)
    sections = [first, *(section for section, _ in opened)]
    head = f"{_PREFACE}\nname = {toml(name or folder.resolve().name)}"
    text = "\n\n".join([head, *(section.text() for section in sections)]) + "\n"
    return Draft(text, [doubt for section in sections for doubt in section.doubts])


def _header_is_a_row(sample: Sample, ranked: list[Candidate], regions: Regions) -> bool:
    """Whether the column that best places the rows is itself headed by a place."""
    if not ranked or is_matrix(sample, regions):
        return False
    name = ranked[0].place.columns[0].removesuffix(" (1)")
    by_id = ranked[0].place.id is not None
    return regions.index.find(name) >= 0 if by_id else is_number(name) and "." in name


def _open(kind: str, key: str, path: str, files: Files, folder: Path) -> tuple[Section, Sample]:
    section = Section(f"{kind}.{toml_key(key)}" if key else kind)
    section.set("path", _as_seen_from(folder, path))
    ReadOptions(encoding=files.encoding)  # Refuses an encoding that does not exist.
    spec = InputSpec.model_validate({"path": path}, context=partial(FileSource, Path()))
    return section, take_sample(spec, section, files.encoding, kind == "regions")


def _as_seen_from(folder: Path, path: str) -> str:
    if Path(path).expanduser().is_absolute():
        return path
    return Path(os.path.relpath(Path.cwd() / path, folder.resolve())).as_posix()


def _regions(section: Section, sample: Sample, files: Files, inputs: list[Sample]) -> RegionsSpec:
    if files.h3 is None and lacks_header(sample, inputs):
        sample = without_header(sample, section, ["id"], areas=True)
    geometry = polygon_column(sample.cells.sheet)
    keys: dict[str, str | int | None] = {"h3": files.h3, "crs": files.crs}
    if not sample.cells.sheet.shapes:
        keys["geometry"] = geometry
    id_column = None
    if files.h3 is None:
        ids, name = id_and_name(sample, geometry, inputs)
        options = [Option(c.name, f"{len(c.values):,} ids, {c.examples()}") for c in ids]
        section.choose("id", options)
        id_column, keys["name"] = ids[0].name, name.name if name else None
    for key, value in keys.items():
        if value is not None:
            section.set(key, value)
    given = {"path": sample.spec.source, **sample.spec.model_dump(exclude={"source"})}
    return RegionsSpec.model_validate({**given, **keys, "id": id_column})
