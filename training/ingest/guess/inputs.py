"""The keys of each input's section, from its sample and the candidates for its places."""

import re

import numpy as np

from ..parsing.text import is_total
from ..spatial.regions import Regions
from . import columns
from .places import Candidate, close_options
from .sample import Column, Sample
from .section import Option, Section, toml_key

_NO_PLACE = "no column puts the rows in the regions. Is the file of this city?"


def is_matrix(sample: Sample, regions: Regions) -> bool:
    header = sample.cells.sheet.columns
    return sum(regions.index.find(name) >= 0 for name in header) >= max(5, len(header) / 2)


def write_trips(
    section: Section, sample: Sample, ranked: list[Candidate], regions: Regions
) -> None:
    if is_matrix(sample, regions):
        section.choose("matrix", [Option({"rows": rows}) for rows in ("origins", "destinations")])
        return
    origins = [candidate for candidate in ranked if candidate.end == "origin"]
    destinations = [candidate for candidate in ranked if candidate.end == "destination"]
    if not (origins and destinations) and len(ranked) > 1:
        section.doubt("The names do not say which end is the origin. Took the first column.")
        header = sample.cells.sheet.columns
        pair = sorted(ranked[:2], key=lambda candidate: header.index(candidate.place.columns[0]))
        origins, destinations = pair[:1], pair[1:]
    section.choose("origin", close_options(origins), _NO_PLACE)
    section.choose("destination", close_options(destinations), _NO_PLACE)
    ends = origins[:1] + destinations[:1]
    others = _unused(sample, ends)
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


def write_table(section: Section, sample: Sample, ranked: list[Candidate]) -> None:
    others = _place(section, sample, ranked)
    numeric = [c for c in columns.values(others) if not is_total(c.name)]
    named = any(c.says(hint) for c in others if len(c.values) > 1 for hint in columns.CATEGORY)
    if (
        len(numeric) > 1
        and not named
        and ranked
        and ranked[0].place.id
        and not _repeats(ranked[:1])
    ):
        caveat = "No region repeats, so took each column of numbers for the counts of a category."
        section.choose("categories", [Option([column.name for column in numeric], caveat=caveat)])
        return
    options = columns.labels(others, columns.CATEGORY)
    likeliest = next((c for c in others if options and c.name == options[0].value), None)
    if likeliest is None or len(likeliest.values) > max(0.9 * len(sample.rows), 20):
        section.doubt("No column sorts the places into kinds, so they count as one `category`.")
    else:
        section.choose("category", options)
    _count(section, others)


def write_districts(section: Section, sample: Sample, ranked: list[Candidate]) -> None:
    options = columns.labels(_place(section, sample, ranked), columns.DISTRICT)
    section.choose("label", options, "the column that names a row's district.")


def write_target(section: Section, sample: Sample, ranked: list[Candidate], name: str) -> None:
    others = _place(section, sample, ranked)
    numeric = columns.values(others, name) if ranked and ranked[0].place.id else []
    if numeric and not _repeats(ranked[:1]):
        section.choose("value", [Option(column.name, column.examples()) for column in numeric])
        return
    section.lines.append("# Each row is an event, and the target is their number in each region.")
    # A narrow table is more often figures by year than a list of events.
    likely = [c for c in numeric if len(others) <= 3 or c.says(f"value|{re.escape(name.lower())}")]
    if likely and not columns.counts(others):
        section.doubt(f"Regions repeat, so rows are counted. Is {likely[0].name!r} the target?")
        section.offer("value", likely[0].name, "if `where` leaves one row per region")
        section.offer("count", likely[0].name, "to add it up")
    _count(section, others)
    _offer_filter(section, others)
    section.offer("covers", ["ID", "ID"], "if the file leaves regions out; the others are unknown")


def _place(section: Section, sample: Sample, ranked: list[Candidate]) -> list[Column]:
    """Write the place, and return the columns that it leaves."""
    section.choose("place", close_options(ranked), _NO_PLACE)
    return _unused(sample, ranked[:1])


def _count(section: Section, others: list[Column]) -> None:
    if found := columns.counts(others):
        section.choose("count", [Option(column.name, "summed") for column in found])


def _repeats(candidates: list[Candidate]) -> bool:
    """Whether rows share their regions, as events do and a table of totals does not."""
    found = np.column_stack([candidate.found for candidate in candidates])
    found = found[(found >= 0).all(axis=1)]
    return len(np.unique(found, axis=0)) < 0.95 * len(found)


def _offer_filter(section: Section, others: list[Column]) -> None:
    for column in [column for column in others if columns.is_date(column)][:1]:
        key = toml_key(column.name)
        section.lines.append(f"# where.{key} = {{ from = 2023-01-01, to = 2023-12-31 }}")
    for column in [c for c in others if c.says(columns.CATEGORY[0]) and not c.numeric][:1]:
        commonest = [text for text, _ in column.values.most_common(2)]
        section.offer(f"where.{toml_key(column.name)}", [*commonest])


def _unused(sample: Sample, chosen: list[Candidate]) -> list[Column]:
    used = {name for candidate in chosen for name in candidate.place.columns}
    return [column for column in sample.columns if column.name not in used]
