"""Category tables."""

from collections.abc import Callable, Mapping, Sized
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from eupas.model.data.city import Table
from eupas.model.errors import EupasError

from ..errors import in_section
from ..limits import MAX_CATEGORIES, MAX_TABLE_CELLS
from ..parsing.text import says_total
from ..scan.query import Query
from ..sources.files import default_category
from ..spec import TableSpec
from ..sums.counts import RegionCounts
from ..sums.labels import BLANK, LabelCounts
from ..tally import Tally
from .plan import Plan
from .zones import Layout, Sharing

ALL = "all"
_Sparse = tuple[tuple[str, ...], csr_array]


def plan_tables(
    specs: Mapping[str, TableSpec], layout: Layout, done: Mapping[str, Table]
) -> dict[str, Plan[Table]]:
    """All at once, since they share the limit on cells with each other and with those done."""
    categories: dict[str, Sized] = {name: done[name].categories for name in specs if name in done}

    def limit(name: str) -> int:
        taken = sum(len(found) for other, found in categories.items() if other != name)
        return min(MAX_TABLE_CELLS // len(layout.regions) - taken, MAX_CATEGORIES)

    plans = {}
    for name, spec in specs.items():
        if name in done:
            continue
        with in_section(name):
            sharing = layout.sharing(spec, [spec.place])
        size = len(sharing.areas[0])
        if not (spec.category or spec.categories):
            spec = spec.model_copy(update={"category": default_category(spec.source)})
        if spec.category or spec.categories:
            categories[name] = labels = LabelCounts(size, spec.category, partial(limit, name))
            query = Query(spec, [spec.place], [labels], spec.count, wide=spec.categories)
            table = partial(_by_category, spec, labels)
        else:
            categories[name], counts = (ALL,), RegionCounts(size)
            query = Query(spec, [spec.place], [counts], spec.count)
            table = partial(_as_one_category, counts)
        query = sharing.query(query)
        plans[name] = Plan(query, partial(_finish, table, sharing, query))
    return plans


def _finish(
    table: Callable[[Tally], _Sparse], sharing: Sharing, query: Query, tally: Tally
) -> Table:
    categories, counts = table(tally)
    tally.notes += sharing.notes(query)
    return Table(categories, sharing.counts(counts).toarray())


def _as_one_category(counts: RegionCounts, tally: Tally) -> _Sparse:
    tally.notes.insert(0, f"There is no `category`, so every place counts under {ALL!r}.")
    return (ALL,), csr_array(counts.total()[:, None])


def _by_category(spec: TableSpec, labels: LabelCounts, tally: Tally) -> _Sparse:
    categories, counts = labels.total()
    totals = counts.sum(axis=0)
    for category, total in zip(categories, totals, strict=True):
        if says_total(category) and np.isclose(2 * total, totals.sum(), rtol=0.01):
            condition = f'where."{spec.category}" = {{ not = "{category}" }}'
            raise EupasError(
                f"The category {category!r} adds up the others. Leave it out, "
                + ("of `categories`." if spec.categories else f"as in `{condition}`.")
            )
        if category == BLANK:
            tally.notes.append(f"{total:,.0f} places have no category, and count as {BLANK}.")
    return categories, counts
