"""A commented city.toml, from the first rows of each file."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from model.errors import EupasError
from training.ingest.features import polygon_column
from training.ingest.guess import columns
from training.ingest.guess.places import Reading, readings, rivals
from training.ingest.guess.regions import id_and_name
from training.ingest.guess.sample import Column, Sample, take_sample
from training.ingest.guess.section import Option, Section, toml, toml_key
from training.ingest.regions import Regions, read_regions
from training.ingest.spec import RegionsSpec, Source, explain

_PREFACE = "# Paths are relative to this file. Read the lines marked CHECK, then run `eupas build`."
_NO_PLACE = "no column puts the rows in the regions. Is the file of this city?"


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
    regions = read_regions(spec, Path())
    for (kind, key, _), (section, sample) in zip(inputs, opened, strict=True):
        ranked = readings(sample, regions, spec.id or "h3")
        if kind == "trips":
            _trips(section, sample, ranked, regions)
            continue
        section.choose("place", rivals(ranked), _NO_PLACE)
        others = _unused(sample, ranked[:1])
        if kind == "targets":
            _target(section, others, ranked, key)
        elif kind == "tables":
            options = columns.labels(others, columns.CATEGORY, len(sample.rows))
            section.choose("category", options, "the column that says what kind of place a row is.")
            _count(section, others)
        else:
            options = columns.labels(others, columns.DISTRICT, len(sample.rows))
            section.choose("label", options, "the column that names a row's district.")
    sections = [first, *(section for section, _ in opened)]
    head = f"{_PREFACE}\nname = {toml(name or folder.resolve().name)}"
    text = "\n\n".join([head, *(section.text() for section in sections)]) + "\n"
    return Draft(text, [doubt for section in sections for doubt in section.doubts])


def _open(kind: str, key: str, path: str, files: Files, folder: Path) -> tuple[Section, Sample]:
    section = Section(f"{kind}.{toml_key(key)}" if key else kind)
    section.set("path", _as_seen_from(folder, path))
    source = Source(path=(path,), encoding=files.encoding)
    return section, take_sample(source, Path(), section, areas=kind == "regions")


def _as_seen_from(folder: Path, path: str) -> str:
    if Path(path).expanduser().is_absolute():
        return path
    return Path(os.path.relpath(Path.cwd() / path, folder.resolve())).as_posix()


def _regions(section: Section, sample: Sample, files: Files, inputs: list[Sample]) -> RegionsSpec:
    geometry = polygon_column(sample.cells.sheet)
    keys: dict[str, str | int | None] = {"h3": files.h3, "crs": files.crs}
    if not sample.cells.sheet.shapes:
        keys["geometry"] = geometry
    chosen = {}
    if files.h3 is None:
        ids, name = id_and_name(sample, geometry, inputs)
        section.choose(
            "id", [Option(c.name, f"{len(c.values):,} ids, {c.examples()}") for c in ids]
        )
        chosen["id"], keys["name"] = ids[0].name, name.name if name else None
    for key, value in keys.items():
        if value is not None:
            section.set(key, value)
    return RegionsSpec.model_validate({**sample.source.model_dump(), **keys, **chosen})


def _trips(section: Section, sample: Sample, ranked: list[Reading], regions: Regions) -> None:
    header = sample.cells.sheet.columns
    if sum(regions.index.find(name) >= 0 for name in header) >= max(5, len(header) / 2):
        section.choose("matrix", [Option({"rows": rows}) for rows in ("origins", "destinations")])
        return
    origins = [reading for reading in ranked if reading.end == "origin"]
    destinations = [reading for reading in ranked if reading.end == "destination"]
    if not (origins and destinations) and len(ranked) > 1:
        section.doubt("The names do not say which end is the origin. Took the first column.")
        pair = sorted(ranked[:2], key=lambda reading: header.index(reading.place.columns[0]))
        origins, destinations = pair[:1], pair[1:]
    section.choose("origin", rivals(origins), _NO_PLACE)
    section.choose("destination", rivals(destinations), _NO_PLACE)
    others = _unused(sample, origins[:1] + destinations[:1])
    ends = origins[:1] + destinations[:1]
    if len(ends) == 2 and not columns.counts(others) and not _repeats(ends):
        numeric = columns.values(others)
        caveat = "No pair of regions repeats. Does a column hold the number of trips?"
        if len(numeric) == len(others) == 1:
            section.choose("count", [Option(numeric[0].name, numeric[0].examples(), caveat)])
        elif numeric and ends[0].place.id:
            section.doubt(caveat)
            for column in numeric[:4]:
                section.offer("count", column.name, column.examples())
    _count(section, others)
    _offer_filter(section, others)


def _target(section: Section, others: list[Column], ranked: list[Reading], name: str) -> None:
    numeric = columns.values(others, name)
    if numeric and ranked and ranked[0].place.id and not _repeats(ranked[:1]):
        section.choose("value", [Option(column.name, column.examples()) for column in numeric])
        return
    section.lines.append("# Each row is an event, and the target is their number in each region.")
    if ranked and ranked[0].place.id and not columns.counts(others):
        for column in [c for c in numeric if c.says(f"value|{re.escape(name.lower())}")][:1]:
            section.doubt(f"Regions repeat, so rows are counted. Is {column.name!r} the target?")
            section.offer("value", column.name, "if `where` leaves one row per region")
            section.offer("count", column.name, "to add it up")
    _count(section, others)
    _offer_filter(section, others)
    section.offer("covers", ["ID", "ID"], "if the file leaves regions out; the others are unknown")


def _count(section: Section, others: list[Column]) -> None:
    if found := columns.counts(others):
        section.choose("count", [Option(column.name, "summed") for column in found])


def _repeats(readings: list[Reading]) -> bool:
    """Whether rows share their regions, as events do and a table of totals does not."""
    found = np.column_stack([reading.found for reading in readings])
    found = found[(found >= 0).all(axis=1)]
    return len(np.unique(found, axis=0)) < 0.95 * len(found)


def _offer_filter(section: Section, others: list[Column]) -> None:
    for column in [column for column in others if columns.is_date(column)][:1]:
        key = toml_key(column.name)
        section.lines.append(f"# where.{key} = {{ from = 2023-01-01, to = 2023-12-31 }}")
    for column in [c for c in others if c.says(columns.CATEGORY[0]) and not c.numeric][:1]:
        commonest = [text for text, _ in column.values.most_common(2)]
        section.offer(f"where.{toml_key(column.name)}", [*commonest])


def _unused(sample: Sample, chosen: list[Reading]) -> list[Column]:
    used = {name for reading in chosen for name in reading.place.columns}
    return [column for column in sample.columns if column.name not in used]
