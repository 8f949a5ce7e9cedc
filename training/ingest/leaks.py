"""Refusing a city whose inputs hold one of its targets."""

from collections.abc import Iterator, Mapping
from itertools import product

import numpy as np
from scipy.special import gammaln

from eupas.model.arrays import Floats
from eupas.model.data.city import Table
from eupas.model.errors import EupasError

from .parsing.text import bare, value_key
from .readers.file import expand
from .sections.targets import Target
from .sources.files import FileSource
from .spec import CitySpec, Condition, InputSpec

_ENOUGH = 5
"""Regions in which two columns must agree for that to be no chance."""
_CHANCE = 1e-3
_WHY = "The model would be given the answer."


def check_columns(spec: CitySpec) -> None:
    """By file and column, before any row is read."""
    for (name, target), (section, inputs) in product(spec.targets.items(), spec.attributes.items()):
        own = target.value or target.count
        for column in (*inputs.values, *inputs.totals):
            same = own and _in_file(own, target) == _in_file(column, inputs)
            if same and _may_share_rows(target, inputs):
                raise EupasError(
                    f"{section}: Column {column!r} is the target {name!r}, so it cannot be an "
                    f"attribute too. {_WHY} Take it out of [attributes.{section}]."
                )


def check_values(
    targets: Mapping[str, Target], attributes: Mapping[str, Floats], tables: Mapping[str, Table]
) -> None:
    """By the figures themselves, which finds a copy under any name."""
    for name, target in targets.items():
        for figures in target.forms:
            for attribute, values in attributes.items():
                if _same(figures, values):
                    raise EupasError(
                        f"The attribute {attribute!r} has the same values as the target {name!r}. "
                        f"{_WHY} Take it out of the attributes."
                    )
            for table, category in _same_categories(figures, tables):
                raise EupasError(
                    f"{table}: The category {category!r} has the same values as the target "
                    f"{name!r}. {_WHY} Leave it out of the table, with `where` or in `categories`."
                )


def summed_targets(targets: Mapping[str, Target], table: Table) -> list[str]:
    """Those that the table's categories add up to."""
    totals = table.counts.sum(axis=1)
    return [name for name, target in targets.items() if _same(target.values, totals)]


def _same(target: Floats, other: Floats) -> bool:
    both = ~np.isnan(target + other)
    target, other = target[both], other[both]
    # A copy may have passed through single precision.
    agree = len(target) >= _ENOUGH and np.allclose(target, other, rtol=1e-6, atol=0)
    return bool(agree and np.ptp(target) > 0)


def _same_categories(target: Floats, tables: Mapping[str, Table]) -> Iterator[tuple[str, str]]:
    _, ties = np.unique(target[~np.isnan(target)], return_counts=True)
    # A sparse target can be laid over the regions in few ways, so some category may match it.
    ways = gammaln(ties.sum() + 1) - gammaln(ties + 1).sum()
    if np.exp(-ways) * sum(len(table.categories) for table in tables.values()) > _CHANCE:
        return
    largest = np.nan_to_num(target, nan=-np.inf).argmax()
    for name, table in tables.items():
        for column in np.flatnonzero(np.isclose(table.counts[largest], target[largest])):
            if _same(target, table.counts[:, column]):
                yield name, table.categories[column]


def _in_file(column: str, spec: InputSpec) -> str:
    written = {bare(new): bare(old) for old, new in spec.rename.items()}
    return written.get(bare(column), bare(column))


def _may_share_rows(one: InputSpec, other: InputSpec) -> bool:
    """A long table may hold the target in some rows of a column, and an attribute in others."""
    if (one.member, one.sheet, one.layer) != (other.member, other.sheet, other.layer):
        return False
    conditions = product(one.where.items(), other.where.items())
    if any(
        bare(a) == bare(b) and (_excludes(x, y) or _excludes(y, x)) for (a, x), (b, y) in conditions
    ):
        return False
    return bool(_files(one) & _files(other))


def _excludes(one: Condition, other: Condition) -> bool:
    if one.among is not None:
        kept = set(map(value_key, one.among)) - set(map(value_key, other.excluded))
        return not (kept if other.among is None else kept & set(map(value_key, other.among)))
    ordered = one.end is not None and type(one.end) is type(other.start)
    return ordered and one.end < other.start  # type: ignore[operator]


def _files(spec: InputSpec) -> set[object]:
    if isinstance(source := spec.source, FileSource):
        return {path.resolve() for path in expand(source.folder, source.patterns)}
    return {source}
