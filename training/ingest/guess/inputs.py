"""The keys of each input's section, from its sample and the candidates for its places."""

from collections.abc import Collection

from eupas.model.data.city import TRIPS

from ..parsing.text import clean, is_total
from ..report import listed
from ..spatial.regions import Regions
from . import columns
from .figures import adds_up, keep_one_row, long_keys, repeats
from .places import Candidate, close_options
from .sample import Column, Sample
from .section import Option, Section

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
    if len(ends) == 2 and not columns.counts(others) and not repeats(sample, ends):
        numeric = columns.values(others)
        caveat = "No pair of regions repeats. Does a column hold the number of trips?"
        if len(numeric) == len(others) == 1:
            section.choose("count", [Option(numeric[0].name, numeric[0].examples(), caveat)])
        elif numeric and ends[0].place.id:
            section.doubt(caveat)
            for column in numeric[:4]:
                section.offer("count", column.name, column.examples())
    _write_amounts(section, sample, ends if len(ends) == 2 else [], others)
    offer_filters(section, others)


def write_table(section: Section, sample: Sample, ranked: list[Candidate]) -> None:
    others = write_place(section, sample, ranked)
    numeric = [c for c in columns.values(others) if not is_total(c.name)]
    named = any(c.says(hint) for c in others if len(c.values) > 1 for hint in columns.CATEGORY)
    if (
        len(numeric) > 1
        and not named
        and ranked
        and ranked[0].place.id
        and not repeats(sample, ranked[:1])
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
    _write_amounts(section, sample, ranked[:1], others)


def write_districts(section: Section, sample: Sample, ranked: list[Candidate]) -> None:
    options = columns.labels(write_place(section, sample, ranked), columns.DISTRICT)
    section.choose("label", options, "the column that names a row's district.")


def write_attributes(
    section: Section, sample: Sample, ranked: list[Candidate], targets: Collection[str]
) -> None:
    """`targets` are the file's columns that are targets."""
    others = write_place(section, sample, ranked)
    keys = long_keys(sample, ranked[:1], others) if ranked and repeats(sample, ranked[:1]) else []
    keep_one_row(section, keys)
    figures = [c for c in columns.values(others) if c not in keys and c.name not in targets]
    if left_out := [repr(column.name) for column in others if column.name in targets]:
        section.lines.append(clean(f"# A target cannot be an attribute too: {listed(left_out)}."))
    if not figures:
        section.choose("values", [], "no column holds numbers that could be attributes.")
        return
    section.doubt(
        "Told `totals` (numbers of things) from `values` (rates and medians) by their names. Take "
        "out any column that gives a target away."
    )
    for key, summed in (("values", False), ("totals", True)):
        if names := [column.name for column in figures if adds_up(column) == summed]:
            section.set(key, [*names])


def write_place(section: Section, sample: Sample, ranked: list[Candidate]) -> list[Column]:
    """Returns the columns that say something else."""
    section.choose("place", close_options(ranked), _NO_PLACE)
    return _unused(sample, [c for c in ranked if c is ranked[0] or c.agrees_with(ranked[0])])


def write_count(section: Section, others: list[Column]) -> None:
    if found := columns.counts(others):
        section.choose("count", [Option(column.name, "summed") for column in found])


def _write_amounts(
    section: Section, sample: Sample, chosen: list[Candidate], others: list[Column]
) -> None:
    """Counting the rows of a table of figures would give every region the same."""
    keys = long_keys(sample, chosen, others) if chosen and repeats(sample, chosen) else []
    figures = [column for column in columns.values(others) if column not in keys]
    if keys and figures and not columns.counts(others):
        caveat = f"There is one row for each {keys[0].name!r}, so a column is added up."
        section.choose("count", [Option(c.name, c.examples(), caveat) for c in figures])
    write_count(section, others)
    if section.title != TRIPS and "count" in section.keys:
        keep_one_row(section, [key for key in keys if columns.is_period(key)])


def offer_filters(section: Section, others: list[Column]) -> None:
    free = [column for column in others if columns.where_key(column) not in section.keys]
    for column in [column for column in free if columns.is_date(column)][:1]:
        key = columns.where_key(column)
        section.lines.append(f"# {key} = {{ from = 2023-01-01, to = 2023-12-31 }}")
    for column in [c for c in free if c.says(columns.CATEGORY[0]) and not c.numeric][:1]:
        commonest = [text for text, _ in column.values.most_common(2)]
        section.offer(columns.where_key(column), [*commonest])


def _unused(sample: Sample, chosen: list[Candidate]) -> list[Column]:
    used = {name for candidate in chosen for name in candidate.place.columns}
    return [column for column in sample.columns if column.name not in used]
