"""The work that sections share: opening, reading and placing."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from eupas.model.arrays import Array
from eupas.model.errors import EupasError

from ..errors import SectionError, in_section
from ..parsing.cells import Cells
from ..parsing.text import bare
from ..progress import Progress, steps
from ..readers.sheet import Sheet
from ..sources.source import Part
from ..spatial.places import Placement, Placer
from ..spatial.regions import Regions
from ..spec import Place
from ..tally import Tally
from .batches import joined, read_with
from .query import Query
from .section import SectionScan


def group_by_rows(queries: Mapping[str, Query]) -> list[dict[str, Query]]:
    """The queries that one scan can answer together, in the order of each group's last."""
    groups: list[dict[str, Query]] = []
    for name, query in queries.items():
        same = (i for i, g in enumerate(groups) if query.spec.same_rows(_first(g).spec))
        at = next(same, None)
        groups.append(({} if at is None else groups.pop(at)) | {name: query})
    return groups


def size(queries: Mapping[str, Query]) -> int:
    """A group's weight on the progress bar."""
    return sum(_first(queries).spec.source.sizes())


def scan(queries: Mapping[str, Query], regions: Regions, progress: Progress) -> dict[str, Tally]:
    """Feed the sums of one group of queries, and tell what became of the rows in each."""
    sections = [_section(name, query, regions) for name, query in queries.items()]
    spec = _first(queries).spec
    # A source that cannot be opened fails every section alike.
    with in_section(sections[0].name):
        parts = steps(progress, spec.source.sizes())
        for part, part_progress in zip(spec.source.open(spec), parts, strict=False):
            sheets = _sheets(part, sections)
            for (sheet, readers), step in zip(
                sheets, steps(part_progress, [1] * len(sheets)), strict=True
            ):
                try:
                    _scan_sheet(sheet, readers, regions, step)
                except SectionError:
                    raise
                except EupasError:
                    with in_section(_at_fault(sheet, readers, regions)):
                        raise
    for section in sections:
        with in_section(section.name):
            section.finish()
    return {section.name: section.tally for section in sections}


def _section(name: str, query: Query, regions: Regions) -> SectionScan:
    return SectionScan(name, query, query.placed_in(regions)[0][1])


def _first(queries: Mapping[str, Query]) -> Query:
    return next(iter(queries.values()))


def _sheets(part: Part, sections: Sequence[SectionScan]) -> list[tuple[Sheet, list[SectionScan]]]:
    """Each sheet that is wanted, with the sections that want it."""
    sheets: dict[Hashable, tuple[Sheet, list[SectionScan]]] = {}
    for section in sections:
        with in_section(section.name):
            for sheet in section.select(part):
                sheets.setdefault(sheet.key, (sheet, []))[1].append(section)
    return list(sheets.values())


def _scan_sheet(
    sheet: Sheet, sections: Sequence[SectionScan], regions: Regions, progress: Progress
) -> None:
    cells = Cells(sheet, sections[0].query.spec.decimal, Tally())
    places = {section: section.query.placed_in(regions) for section in sections}
    placers = {key: Placer(*key, cells) for keys in places.values() for key in keys}
    others = {section: section.query.wants(_unused(sheet, section.query)) for section in sections}
    for section in sections:
        section.start_sheet(cells)
    columns = [column for section in sections for column in section.query.columns]
    batches = read_with(sheet, columns, [column for some in others.values() for column in some])
    by_point = [areas for place, areas in placers if not place.id]
    for rows, batch in joined(batches, max((a.locator.best_batch for a in by_point), default=0)):
        kept, wanted = [], defaultdict(list)
        for section in sections:
            with in_section(section.name):
                kept.append(section.filter(rows, batch.malformed))
            for key in places[section]:
                wanted[key].append(kept[-1])
        placed = {key: _place(key[0], placers[key], rows, masks) for key, masks in wanted.items()}
        for section, mask in zip(sections, kept, strict=True):
            shared = (placed[key] for key in places[section])
            ends = [placement.filter(mask[needed]) for placement, needed in shared]
            given = [
                *section.query.columns,
                *(c for c in others[section] if c in rows.column_names),
            ]
            with in_section(section.name):
                section.add(_filtered(rows, given, mask), ends)
        progress(batch.share_read)
    for section in sections:
        with in_section(section.name):
            section.end_sheet()


def _unused(sheet: Sheet, query: Query) -> list[str]:
    used, uses = set(map(sheet.position, query.columns)), Counter(map(bare, sheet.columns))
    others = (name for i, name in enumerate(sheet.columns) if i not in used)
    return [name for name in others if name and uses[bare(name)] == 1 and name not in sheet.shapes]


def _place(
    place: Place, placer: Placer, rows: pa.RecordBatch, masks: Sequence[Array]
) -> tuple[Placement, Array]:
    """Place the rows that any section keeps, and say which those are."""
    needed = np.logical_or.reduce(masks)
    return placer(_filtered(rows, place.columns, needed)), needed


def _filtered(rows: pa.RecordBatch, columns: Sequence[str], mask: Array) -> pa.RecordBatch:
    rows = rows.select(list(dict.fromkeys(columns)))
    return rows if mask.all() else rows.filter(mask)


def _at_fault(sheet: Sheet, sections: Sequence[SectionScan], regions: Regions) -> str:
    """Shared work can fail on a column or row that only one section uses, so try each alone."""
    for section in sections[:-1]:
        query = section.query
        sums = [_ColumnsOnly(total.columns) for total in query.sums]
        alone = _section(section.name, replace(query, sums=sums), regions)
        with in_section(section.name):
            _scan_sheet(sheet, [alone], regions, lambda share: None)
    return sections[-1].name


class _ColumnsOnly:
    """Has a sum's columns read, and adds nothing."""

    def __init__(self, columns: Sequence[str]) -> None:
        self.columns = columns

    def add(self, placed: object) -> None:
        pass
