"""Which columns hold categories, counts, values and dates."""

import re
from collections.abc import Sequence

import numpy as np

from ..parsing.dates import parse_days
from ..parsing.text import bare
from .sample import Column
from .section import Option

CATEGORY = (
    r"\w*categor\w*|cat|kategorie|fclass|amenity|facility|landuse|offen[cs]e|naics|primary",
    r"\w*type|typ|tipo\w*|class\w*|kind|use|group|sector|activi\w+|desc\w*|art",
)
DISTRICT = (r"distri\w+|borough|boro\w*|bezirk|cluster|label", r"group|side|zone|class|type|name")

_WHERE = r"distri\w+|boro\w*|barrio|neighbou?rhood|ward|city|state|zip\w*|postcode|street|address"
_THINGS = (
    r"(trip|ride|journey|flow|commuter|place|poi|event|incident|crime|viaje|checkin|visit|record)"
)
_COUNT = (
    rf"(n|no|num|number|nb|total|sum|count)?(of)?{_THINGS}s|({_THINGS}s?|total)?(count|cnt)|"
    r"n|flow|s000|ridership|fahrten|anzahl|aantal|allcategories\w*|fevia"
)


def labels(columns: Sequence[Column], hints: tuple[str, str]) -> list[Option]:
    """Columns of a few repeated values, likeliest first. The first of `hints` is the stronger."""

    def score(column: Column) -> float:
        kinds, filled = len(column.values), column.values.total()
        named = max(2 * column.says(hints[0]), column.says(hints[1]))
        if hints is CATEGORY and column.says(_WHERE):
            named -= 1
        named -= 2 * column.says("alternates?")  # Overture lists them beside the primary one.
        repeats = 1 < kinds <= max(0.5 * filled, 20)
        varied = min(kinds, 20) / 40
        return named + 2 * repeats + filled / len(column.cells) + varied - 0.5 * column.numeric

    scores = {c: score(c) for c in columns if not c.fractional and not is_date(c)}
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    return [
        Option(column.name, f"{len(column.values):,} kinds, {column.examples()}")
        for column in ranked
        if scores[column] > scores[ranked[0]] - 1
    ]


def counts(columns: Sequence[Column]) -> list[Column]:
    """Columns named like a number of rows: n_trips, but not passenger_count or Trip Total."""
    return [c for c in columns if c.numeric and re.fullmatch(_COUNT, bare(c.name))]


def values(columns: Sequence[Column], target: str = "") -> list[Column]:
    """Numeric columns that vary: those named like the target first, and years last."""
    numeric = [
        column
        for column in columns
        if column.numeric
        and len(column.values) > 1
        and not (column.says("id|code") or column.numbers_rows)
    ]
    return sorted(numeric, key=lambda c: (bare(target) not in bare(c.name), _are_years(c)))


def _are_years(column: Column) -> bool:
    return not column.fractional and bool(((column.numbers > 1900) & (column.numbers < 2100)).all())


def is_date(column: Column) -> bool:
    named = column.says(r"\w*date\w*|\w*time\w*|fecha|datum|created|modified|at")
    return named and bool(np.mean(~np.isnan(np.fmax(*parse_days(column.cells[:50])))) > 0.5)
