"""Which columns hold categories, counts, values and dates."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from eupas.model.arrays import Array, Floats

from ..parsing.dates import readings
from ..parsing.text import bare, natural_order
from .sample import Column
from .section import Option, toml_key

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
_NO_FIGURE = r"\w*fips|geoid\w*|id|code|zip\w*|postcode|lat\w*de|lat|long\w*de|lon|lng|x|y"
_WHEN = r"\w*date\w*|\w*time\w*|fecha|datum|created|modified|at|month|day|week|period|occ\w*|dt"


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
        named -= 4 * _is_nested(column)
        return named + 2 * repeats + filled / len(column.cells) + varied - 0.5 * column.numeric

    scores = {c: score(c) for c in columns if not c.fractional and not is_date(c)}
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)

    def caveat(column: Column) -> str:
        sound = any(map(column.says, hints)) and not _is_nested(column)
        return "" if sound else f"Took {column.name!r} for want of a likelier column."

    return [
        Option(column.name, f"{len(column.values):,} kinds, {column.examples()}", caveat(column))
        for column in ranked
        if scores[column] > scores[ranked[0]] - 1
    ]


def _is_nested(column: Column) -> bool:
    return next(iter(column.values)).startswith(("{", "["))


def counts(columns: Sequence[Column]) -> list[Column]:
    """Columns named like a number of rows: n_trips, but not passenger_count or Trip Total."""
    return [c for c in columns if c.numeric and re.fullmatch(_COUNT, bare(c.name))]


def values(columns: Sequence[Column], target: str = "") -> list[Column]:
    """Numeric columns that vary: those named like the target first, and years last.

    Of a column for each year, the latest comes first.
    """
    numeric = [
        column
        for column in columns
        if column.numeric
        and len(column.values) > 1
        and not (column.says(_NO_FIGURE) or column.numbers_rows or is_date(column))
    ]
    numeric.sort(key=lambda c: -int(c.name) if re.fullmatch(r"(19|20)\d\d", c.name) else 0)
    return sorted(numeric, key=lambda c: (bare(target) not in bare(c.name), is_period(c)))


def may_be_figure(name: str) -> bool:
    """It is not named like an id, a coordinate or a row's number."""
    column = Column(name, pa.array(["1"]))
    return not (column.says(_NO_FIGURE) or column.numbers_rows)


def is_period(column: Column) -> bool:
    """Dates, or years in any form: 2021, 2021/22, FY2021 or 2021 Q3."""
    years = (
        re.fullmatch(r"(\D*|Q\d\D*)(19|20)\d\d([^\d.].{0,6})?", text) for text in column.values
    )
    return all(years) or column.says(r"year|yr|jahr|ano|annee|month|quarter") or is_date(column)


def is_coarse(column: Column) -> bool:
    """Whether its dates give only a month or a year."""
    return all(len(text) < 8 for text in column.values)


def latest_first(column: Column) -> list[str]:
    written = sorted(
        column.values, key=lambda text: (re.findall(r"\d{4}", text), natural_order(text))
    )
    found = days(pa.array(written)) if is_date(column) else np.zeros(len(written))
    return [written[i] for i in np.argsort(np.nan_to_num(found), kind="stable")[::-1]]


def where_key(column: Column) -> str:
    return f"where.{toml_key(column.name)}"


def is_date(column: Column) -> bool:
    written = re.match(r"\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{4}", next(iter(column.values)))
    if not (written or column.says(_WHEN)):
        return False
    return bool(np.mean(~np.isnan(days(pa.array(list(column.values)[:50])))) > 0.8)


def dates(ordinals: Floats) -> Array:
    """The known ones, as `datetime64` days."""
    known = ordinals[~np.isnan(ordinals)].astype(np.int64)
    return np.asarray(np.datetime64("0000-12-31") + known)


def days(cells: pa.Array) -> Floats:
    """By any reading."""
    return np.asarray(np.fmax.reduce(list(readings(cells).values())))
