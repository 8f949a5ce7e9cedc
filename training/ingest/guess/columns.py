"""Which columns hold categories, counts, values and dates."""

import re
from collections.abc import Sequence

import numpy as np

from training.ingest.dates import parse_days
from training.ingest.guess.regions import ROW_NUMBER
from training.ingest.guess.sample import Column
from training.ingest.guess.section import Option
from training.ingest.text import bare

CATEGORY = (
    r"\w*categor\w*|cat|kategorie|fclass|amenity|facility|landuse|offen[cs]e|naics|primary",
    r"\w*type|typ|tipo\w*|class\w*|kind|use|group|sector|activi\w+|desc\w*|art",
)
DISTRICT = (r"distri\w+|borough|boro\w*|bezirk|cluster|label", r"group|side|zone|class|type|name")

_COUNT = (
    r"(n|no|num|number|nb|total|sum)?(of)?(trips?|rides?|journeys?|flows?|commuters?|places|pois|"
    r"events|incidents|crimes|viajes|fahrten)?(count|cnt|total)?|"
    r"s000|volume|weight|ridership|anzahl|aantal|freq\w*"
)


def labels(columns: Sequence[Column], hints: tuple[str, str], rows: int) -> list[Option]:
    """Columns of a few repeated values, likeliest first. The first of `hints` is the stronger."""

    def score(column: Column) -> float:
        kinds, filled = len(column.values), column.values.total()
        named = max(2 * column.says(hints[0]), column.says(hints[1]))
        repeats = 1 < kinds <= max(0.5 * filled, 20)
        return (
            named + 2 * repeats + filled / rows + min(kinds, 20) / 40 + 0.5 * (not column.numeric)
        )

    scores = {c: score(c) for c in columns if not c.fractional and not is_date(c)}
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    return [
        Option(column.name, f"{len(column.values):,} kinds, {column.examples()}")
        for column in ranked
        if scores[column] > scores[ranked[0]] - 1
    ]


def counts(columns: Sequence[Column]) -> list[Column]:
    """Columns named like a number of rows: trips or n_trips, and not passenger_count."""
    named = [c for c in columns if bare(c.name) and re.fullmatch(_COUNT, bare(c.name))]
    return [
        column for column in named if column.numeric and bare(column.name) not in ("no", "number")
    ]


def values(columns: Sequence[Column], target: str = "") -> list[Column]:
    """Numeric columns that vary, with those named like the target first."""
    numeric = [
        column
        for column in columns
        if column.numeric
        and len(column.values) > 1
        and not (column.says("id|code") or re.fullmatch(ROW_NUMBER, bare(column.name)))
    ]
    return sorted(numeric, key=lambda c: (bare(target) not in bare(c.name), c.says("year")))


def is_date(column: Column) -> bool:
    named = column.says(r"\w*date\w*|\w*time\w*|fecha|datum|created|modified|at")
    return named and bool(np.mean(~np.isnan(np.fmax(*parse_days(column.cells[:50])))) > 0.5)
