"""Tables of figures: telling them from lists of events, and totals from averages."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from eupas.model.arrays import Array

from ..parsing.text import bare, distinct, is_total, natural_order
from . import columns
from .places import Candidate
from .sample import Column, Sample
from .section import Option, Section

_AVERAGE = (
    r"med\w*|mean|av[eg]\w*|rates?|pct\w*|perc\w*|pc|share|prop\w*|ratio|dens\w+|index|score|per"
    r"|rank|decile|age|income|price|rent|value|elevation|years?|time|distance"
)
_TOTAL = r"pop\w*|total|tot|count|number|num|n|residents|people|persons|households|jobs|units"
_OVERRULING = r"med\w*|mean|av[eg]\w*|rates?|pct\w*|perc\w*|share|ratio|dens\w+|per"


def adds_up(column: Column) -> bool:
    if column.says(_OVERRULING) or "%" in column.name + next(iter(column.values)):
        return False
    whole = not column.fractional and bool((column.numbers >= 0).mean() > 0.9)
    return column.says(_TOTAL) or (whole and not column.says(_AVERAGE))


def repeats(sample: Sample, chosen: Sequence[Candidate]) -> bool:
    """Whether rows share their regions, as events do and a table of totals does not."""
    if _any_repeat([candidate.found for candidate in chosen]):
        return True
    # The thinned rows of a large file that is sorted by region can each be of another.
    by_id = all(candidate.place.id for candidate in chosen)
    return by_id and _any_repeat([candidate.in_head(sample) for candidate in chosen])


def _any_repeat(regions: list[Array]) -> bool:
    found = np.column_stack(regions)
    found = found[(found >= 0).all(axis=1)]
    return len(np.unique(found, axis=0)) < 0.95 * len(found)


def long_keys(sample: Sample, chosen: Sequence[Candidate], others: list[Column]) -> list[Column]:
    """The columns, such as a year, that have about one row for each of their values in each region.

    Events do not fill such a lattice, so there are none unless the file is a table of figures.
    """
    if not chosen or not all(candidate.place.id for candidate in chosen):
        return []
    found = np.column_stack([candidate.in_head(sample) for candidate in chosen])
    placed = (found >= 0).all(axis=1)
    places = _combined(list(found[placed].T))
    codes = {c: distinct(sample.head[c.name].filter(placed))[1] for c in others if not c.fractional}
    likely = [c for c in codes if not c.numeric or columns.is_period(c) or c.says("code|id")]
    likely = [c for c in likely if 1 < len(c.values) <= 1.5 * len(places) / (places.max() + 1)]
    likely.sort(key=lambda column: column.numeric and not columns.is_period(column))
    for keys in (keys for size in (1, 2, 3) for keys in combinations(likely[:8], size)):
        together = _combined([codes[key] for key in keys])
        cells = _combined([places, together]).max() + 1
        full = cells > 0.6 * (places.max() + 1) * (together.max() + 1)
        if full and cells > 0.99 * len(places):
            return list(keys)
    return []


def keep_one_row(section: Section, keys: Sequence[Column], name: str = "") -> None:
    """Of each period the latest. Of each label the one named like the section, or the total."""
    for key in keys:
        values = sorted(key.values, key=natural_order)
        if columns.is_period(key):
            values = columns.latest_first(key)
        else:
            values.sort(
                key=lambda text: (not (name and bare(name) in bare(text)), not is_total(text))
            )
        section.choose(columns.where_key(key), [Option(text) for text in values])


def _combined(codes: list[Array]) -> Array:
    """One number for each distinct row, from zero."""
    return np.asarray(np.unique(np.column_stack(codes), axis=0, return_inverse=True)[1].ravel())
