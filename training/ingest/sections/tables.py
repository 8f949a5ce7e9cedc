"""Category tables."""

from collections.abc import Mapping, Sized
from functools import partial

import numpy as np

from eupas.model.data.city import Table
from eupas.model.errors import EupasError

from ..limits import MAX_CATEGORIES, MAX_TABLE_CELLS
from ..parsing.text import is_total
from ..scan.query import Query
from ..sources.files import default_category
from ..spatial.regions import Regions
from ..spec import TableSpec
from ..sums.counts import RegionCounts
from ..sums.labels import BLANK, LabelCounts
from ..tally import Tally
from .plan import Plan

ALL = "all"


def plan_tables(specs: Mapping[str, TableSpec], regions: Regions) -> dict[str, Plan[Table]]:
    """All at once, since they share the limit on cells."""
    categories: dict[str, Sized] = {}

    def limit(name: str) -> int:
        taken = sum(len(found) for other, found in categories.items() if other != name)
        return min(MAX_TABLE_CELLS // len(regions) - taken, MAX_CATEGORIES)

    plans = {}
    for name, spec in specs.items():
        if not (spec.category or spec.categories):
            spec = spec.model_copy(update={"category": default_category(spec.source)})
        if spec.category or spec.categories:
            categories[name] = labels = LabelCounts(
                len(regions), spec.category, partial(limit, name)
            )
            query = Query(spec, [spec.place], [labels], spec.count, wide=spec.categories)
            plans[name] = Plan(query, partial(_by_category, spec, labels))
        else:
            categories[name], counts = (ALL,), RegionCounts(len(regions))
            query = Query(spec, [spec.place], [counts], spec.count)
            plans[name] = Plan(query, partial(_as_one_category, counts))
    return plans


def _as_one_category(counts: RegionCounts, tally: Tally) -> Table:
    tally.notes.insert(0, f"There is no `category`, so every place counts under {ALL!r}.")
    return Table((ALL,), counts.total()[:, None])


def _by_category(spec: TableSpec, labels: LabelCounts, tally: Tally) -> Table:
    categories, counts = labels.total()
    totals = counts.sum(axis=0)
    for category, total in zip(categories, totals, strict=True):
        if is_total(category) and np.isclose(2 * total, totals.sum(), rtol=0.01):
            condition = f'where."{spec.category}" = {{ not = "{category}" }}'
            raise EupasError(
                f"The category {category!r} adds up the others. Leave it out, "
                + ("of `categories`." if spec.categories else f"as in `{condition}`.")
            )
        if category == BLANK:
            tally.notes.append(f"{total:,.0f} places have no category, and count as {BLANK}.")
    return Table(categories, counts.toarray())
