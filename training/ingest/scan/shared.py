"""The work that sections share: opening, reading and placing."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from eupas.model.arrays import Array
from eupas.model.errors import EupasError

from ..errors import SectionError, in_section
from ..parsing.cells import Cells
from ..progress import Progress, steps
from ..readers.sheet import Sheet
from ..sources.source import Part
from ..spatial.places import Placement, Placer
from ..spatial.regions import Regions
from ..spec import Place
from ..tally import Tally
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
    sections = [SectionScan(name, query, regions) for name, query in queries.items()]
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
    placers = {p: Placer(p, regions, cells) for section in sections for p in section.query.places}
    for section in sections:
        section.start_sheet(cells)
    for rows, batch in sheet.batches([c for section in sections for c in section.query.columns]):
        kept, wanted = [], defaultdict(list)
        for section in sections:
            with in_section(section.name):
                kept.append(section.filter(rows, batch.malformed))
            for place in section.query.places:
                wanted[place].append(kept[-1])
        placed = {p: _place(p, placers[p], rows, masks) for p, masks in wanted.items()}
        for section, mask in zip(sections, kept, strict=True):
            shared = (placed[place] for place in section.query.places)
            ends = [placement.filter(mask[needed]) for placement, needed in shared]
            with in_section(section.name):
                section.add(_filtered(rows, section.query.columns, mask), ends)
        progress(batch.share_read)
    for section in sections:
        with in_section(section.name):
            section.end_sheet()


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
        alone = SectionScan(section.name, replace(query, sums=sums), regions)
        with in_section(section.name):
            _scan_sheet(sheet, [alone], regions, lambda share: None)
    return sections[-1].name


class _ColumnsOnly:
    """Has a sum's columns read, and adds nothing."""

    def __init__(self, columns: Sequence[str]) -> None:
        self.columns = columns

    def add(self, placed: object) -> None:
        pass
