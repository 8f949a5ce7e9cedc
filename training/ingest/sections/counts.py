"""Trips and category tables, each from a scan of its files."""

from collections import Counter, defaultdict

import numpy as np
from scipy.sparse import csr_array

from eupas.model.arrays import Array, Floats
from eupas.model.data.city import Table
from eupas.model.errors import EupasError

from ..limits import MAX_CATEGORIES, MAX_TABLE_CELLS
from ..parsing.text import distinct, fold, is_absent, is_total, natural_order, whole
from ..scan import Job, Query, scan
from ..spec import Place, TableSpec, TripsSpec
from . import matrix
from .sums import Sums

ALL = "all"
BLANK = "(blank)"
"""The category of a place that has none. It is still a place, and volume is much of the signal."""


def read_trips(spec: TripsSpec, job: Job) -> csr_array:
    if spec.matrix:
        ends = [Place(id=matrix.ROW), Place(id=matrix.COLUMN)]
        query = Query(spec, ends if spec.matrix.rows == "origins" else ends[::-1], matrix.CELL)
    else:
        query = Query(spec, [end for end in (spec.origin, spec.destination) if end], spec.count)
    sums = Sums(len(job.regions), len(job.regions))
    for placed in scan(query, job):
        sums.add(placed.regions[0], placed.regions[1], placed.amounts)
    return sums.total()


def read_table(spec: TableSpec, job: Job, categories_so_far: int) -> Table:
    query = Query(spec, [spec.place], spec.count, label=spec.category, wide=spec.categories)
    if not (spec.category or spec.categories):
        job.tally.notes.append(f"There is no `category`, so every place counts under {ALL!r}.")
        return Table((ALL,), count_rows(query, job)[0][:, None])
    room = MAX_TABLE_CELLS // len(job.regions) - categories_so_far
    categories, counts = count_labels(query, job, min(room, MAX_CATEGORIES))
    totals = counts.sum(axis=0)
    for category, total in zip(categories, totals, strict=True):
        if is_total(category) and np.isclose(2 * total, totals.sum(), rtol=0.01):
            condition = f'where."{spec.category}" = {{ not = "{category}" }}'
            raise EupasError(
                f"The category {category!r} adds up the others. Leave it out, "
                + ("of `categories`." if spec.categories else f"as in `{condition}`.")
            )
        if category == BLANK:
            job.tally.notes.append(f"{total:,.0f} places have no category, and count as {BLANK}.")
    return Table(categories, counts.toarray())


def count_rows(query: Query, job: Job) -> tuple[Floats, Array]:
    """Each region's total, and whether it has rows but a count in none of them."""
    sums = Sums(len(job.regions), 1)
    counted, withheld = np.zeros((2, len(job.regions)), dtype=bool)
    for placed in scan(query, job):
        sums.add(placed.regions[0], np.zeros_like(placed.regions[0]), placed.amounts)
        counted[placed.regions[0]] = withheld[placed.withheld] = True
    return sums.total().toarray()[:, 0], withheld & ~counted


def count_labels(query: Query, job: Job, limit: int) -> tuple[tuple[str, ...], csr_array]:
    """The sorted labels, each in its commonest spelling, and their counts in each region."""
    sums = Sums(len(job.regions), MAX_CATEGORIES)
    slots: dict[str, int] = {}
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for placed in scan(query, job):
        texts, codes = distinct(placed.labels)
        slot_of = []
        for text, rows in zip(texts, np.bincount(codes), strict=True):
            label = BLANK if is_absent(text) else whole(text)
            spellings[fold(label)][label] += rows
            slot_of.append(slots.setdefault(fold(label), len(slots)))
        if len(slots) > limit:
            raise EupasError(
                f"{query.label or 'categories'!r} has more categories than the limit of {limit:,} "
                "for this city. Choose a column of broader kinds, or keep some with `where`."
            )
        sums.add(placed.regions[0], np.array(slot_of, dtype=np.int64)[codes], placed.amounts)
    keys = sorted(slots, key=natural_order)
    labels = tuple(max(sorted(spellings[key]), key=spellings[key].__getitem__) for key in keys)
    return labels, sums.total()[:, [slots[key] for key in keys]]
