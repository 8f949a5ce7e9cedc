"""Attributes: numbers that describe a region, and may be missing."""

from collections import Counter, defaultdict
from collections.abc import Mapping

import numpy as np

from eupas.model.arrays import Floats
from eupas.model.errors import EupasError

from ..report import listed
from ..scan.query import Query
from ..spec import AttributesSpec
from ..sums.counts import RegionCounts
from ..sums.events import EventCounts
from ..sums.values import ValueRanges
from ..tally import Tally
from .figures import single_values, unknown_notes
from .plan import Plan
from .zones import Layout


def plan_attributes(spec: AttributesSpec, layout: Layout) -> Plan[dict[str, Floats]]:
    """By column. Each has a query of its own, since a row may lack one figure and have another."""
    sharing = layout.sharing(spec, [spec.place])
    layout.check_undivided(spec, (*spec.totals, *spec.values)[0])
    size = len(sharing.areas[0])
    rows = RegionCounts(size)
    values = {column: ValueRanges(size) for column in spec.values}
    totals = {column: EventCounts(size) for column in spec.totals}
    queries = {
        **{c: Query(spec, [spec.place], [values[c]], value=c, target=True) for c in values},
        **{c: Query(spec, [spec.place], [totals[c]], count=c, target=True) for c in totals},
    }
    queries = {column: sharing.query(query) for column, query in queries.items()}
    whole = sharing.query(Query(spec, [spec.place], [rows]))

    def finish(tally: Tally) -> dict[str, Floats]:
        found, noted, counts = {}, defaultdict(list), rows.total()
        if values:
            tally.notes += sharing.notes(whole, averaged=True)
        if totals and (several := np.count_nonzero(counts > 1)):
            areas = "zones" if spec.zones else "regions"
            tally.notes.append(f"{several:,} {areas} have several rows, whose `totals` are added.")
        for column, query in queries.items():
            if column in values:
                written = single_values(values[column].total()[""], column, sharing, "totals")
                found[column] = sharing.means(written)
                notes = unknown_notes(found[column], None, sharing)
            else:
                # A table leaves an area out. Things that are placed by position leave it empty.
                absent = (counts == 0) & bool(spec.place.id or counts.max() == 1)
                written = np.where(absent, np.nan, totals[column].total()[""].totals)
                found[column] = sharing.totals(written)
                notes = sharing.notes(query) + unknown_notes(found[column], written, sharing)
            for note in notes:
                noted[note].append(column)
        tally.notes += [f"{listed(columns)}: {note}" for note, columns in noted.items()]
        return found

    return Plan(whole, finish, queries)


def name_attributes(sections: Mapping[str, Mapping[str, Floats]]) -> dict[str, Floats]:
    """Each is named by its column, or as SECTION.COLUMN if two sections have that column."""
    uses = Counter(column for columns in sections.values() for column in columns)
    named = {}
    for section, columns in sections.items():
        for column, figures in columns.items():
            name = column if uses[column] == 1 else f"{section}.{column}"
            if name in named:
                raise EupasError(f"Two attributes are named {name!r}. Use `rename` on one.")
            named[name] = figures
    return named
