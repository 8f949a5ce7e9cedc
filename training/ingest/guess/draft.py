"""A commented city.toml, from the first rows of each file."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import get_args

from pydantic import ValidationError

from eupas.model.data.history import Period
from eupas.model.errors import EupasError

from ..parsing.text import is_number
from ..sections.regions import read_regions
from ..sections.zones import polygons_in_degrees, spans_regions
from ..sources.files import FileSource
from ..spatial.areas import polygon_column
from ..spatial.regions import Regions
from ..spec import InputSpec, ReadOptions, RegionsSpec, explain
from .inputs import is_matrix, write_attributes, write_districts, write_table, write_trips
from .places import Candidate, candidates
from .regions import id_and_name, lacks_header
from .sample import Sample, take_sample, without_header
from .section import Option, Section, Value, toml, toml_key
from .targets import write_target
from .zones import Zones, by_zones

_PREFACE = "# Paths are relative to this file. Read the lines marked CHECK, then run `eupas build`."


@dataclass(frozen=True)
class Files:
    """Paths or globs, as given on the command line."""

    regions: str
    trips: str | None = None
    tables: Mapping[str, str] = field(default_factory=dict)
    targets: Mapping[str, str] = field(default_factory=dict)
    districts: str | None = None
    h3: int | None = None
    crs: str | None = None
    encoding: str | None = None
    grid: float | None = None
    attributes: Mapping[str, str] = field(default_factory=dict)
    zones: str | None = None
    period: Period | None = None


@dataclass(frozen=True)
class Draft:
    text: str
    doubts: list[str]


def draft(files: Files, folder: Path, name: str | None = None) -> Draft:
    """The text of a city.toml that will be saved in `folder`."""
    try:
        sections = _sections(files, folder)
    except ValidationError as error:
        raise EupasError(explain(error)) from None
    head = [_PREFACE, f"name = {toml(name or folder.resolve().name)}"]
    if files.period or any("time" in section.keys for section in sections):
        head.append(f"period = {toml(files.period or 'month')}  # {', '.join(get_args(Period))}")
    text = "\n\n".join(["\n".join(head), *(section.text() for section in sections)]) + "\n"
    return Draft(text, [doubt for section in sections for doubt in section.doubts])


def _sections(files: Files, folder: Path) -> list[Section]:
    # Attributes come after the targets, whose columns they must leave out.
    inputs = [
        *([("trips", "", files.trips)] if files.trips else []),
        *(("tables", key, path) for key, path in files.tables.items()),
        *(("targets", key, path) for key, path in files.targets.items()),
        *(("attributes", key, path) for key, path in files.attributes.items()),
        *([("districts", "", files.districts)] if files.districts else []),
    ]
    opened = [_open(kind, key, path, files, folder) for kind, key, path in inputs]
    samples = [sample for _, sample in opened]
    first, areas = _open("regions", "", files.regions, files, folder)
    cut: dict[str, Value | None] = {"h3": files.h3, "grid": files.grid}
    spec = _areas(first, areas, samples, {**cut, "crs": files.crs})
    regions = read_regions(spec)

    @cache
    def as_zones(path: str, crs: str | None = None) -> Zones:
        section, sample = _open("zones", "", path, files, folder)
        return Zones(section, read_regions(_areas(section, sample, samples, {"crs": crs})))

    def zones_for(path: str, sample: Sample) -> Iterator[Zones]:
        if files.zones:
            yield as_zones(files.zones)
        with suppress(EupasError):  # A boundary need not have ids.
            if regions.are_cells:
                yield as_zones(files.regions, files.crs)
        for column, crs in list(sample.cells.sheet.shapes.items())[:1]:
            with suppress(EupasError):
                if spans_regions(polygons_in_degrees(sample.rows[column][:100], crs), regions):
                    yield as_zones(path)

    targets = defaultdict[Path, set[str]](set)
    for (kind, key, path), (section, sample) in zip(inputs, opened, strict=True):
        ranked = candidates(sample, regions, spec.id or "h3")
        if _header_is_a_row(sample, ranked, regions):
            names = [f"column {i + 1}" for i in range(len(sample.cells.sheet.columns))]
            sample = without_header(sample, section, names, areas=False)
            ranked = candidates(sample, regions, spec.id or "h3")
        drawn = kind == "districts" and ranked and ranked[0].place.geometry
        zoned = None if drawn else by_zones(section, sample, ranked, zones_for(path, sample))
        ranked, placed_in = zoned or (ranked, regions)
        match kind:
            case "trips":
                write_trips(section, sample, ranked, placed_in)
            case "tables":
                write_table(section, sample, ranked)
            case "targets":
                write_target(section, sample, ranked, key, files.period)
                own = (section.keys.get(key) for key in ("value", "count"))
                targets[Path(path).resolve()].update(map(str, filter(None, own)))
            case "attributes":
                write_attributes(section, sample, ranked, targets[Path(path).resolve()])
            case "districts":
                write_districts(section, sample, ranked)
    if files.zones and not any("zones" in section.keys for section, _ in opened):
        first.doubt(f"No input needs the ids of {files.zones}, so `--zones` was not used.")
    return [first, *(section for section, _ in opened)]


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
    return section, take_sample(spec, section, files.encoding, kind in ("regions", "zones"))


def _as_seen_from(folder: Path, path: str) -> str:
    if Path(path).expanduser().is_absolute():
        return path
    return Path(os.path.relpath(Path.cwd() / path, folder.resolve())).as_posix()


def _areas(
    section: Section, sample: Sample, inputs: list[Sample], keys: dict[str, Value | None]
) -> RegionsSpec:
    """Writes the keys of the regions, or of zones."""
    cut = keys.get("h3") is not None or keys.get("grid") is not None
    if not cut and lacks_header(sample, inputs):
        sample = without_header(sample, section, ["id"], areas=True)
    geometry = polygon_column(sample.cells.sheet)
    if not sample.cells.sheet.shapes:
        keys["geometry"] = geometry
    id_column = None
    if not cut:
        ids, name = id_and_name(sample, geometry, inputs)
        options = [Option(c.name, f"{len(c.values):,} ids, {c.examples()}") for c in ids]
        section.choose("id", options)
        id_column, keys["name"] = ids[0].name, name.name if name else None
    for key, value in keys.items():
        if value is not None:
            section.set(key, value)
    given = {"path": sample.spec.source, **sample.spec.model_dump(exclude={"source"})}
    return RegionsSpec.model_validate({**given, **keys, "id": id_column})
