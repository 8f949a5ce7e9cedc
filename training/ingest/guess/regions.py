"""Which columns of the regions file are its id and name."""

import re
from collections.abc import Sequence

from eupas.model.errors import EupasError

from ..parsing.ids import RegionIndex
from ..parsing.text import bare, is_number, texts
from .sample import Column, Sample

_ID = r"\w*id|code?|codigo|cd|\w*num\w*|no|nr|key|fips|\w+cd|\w+code"
_NAME = r"\w*name|nm|nom\w*|naam|label|title|zone|community|neighbou?rhood|barrio|bairro|quartier"
_MEASURE = r"shape|len\w*|perimeter|aland|awater|pop\w*|sq\w*|acres|hectares"


def id_and_name(
    regions: Sample, geometry: str | None, inputs: Sequence[Sample]
) -> tuple[list[Column], Column | None]:
    """The columns that could be the id, likeliest first, and the name."""
    keys = [
        column
        for column in regions.columns
        if column.name != geometry
        and len(column.values) >= 0.5 * len(regions.rows)
        and not any(re.search(r"\d\.\d{5}", text) for text in column.values)
    ]
    if not keys:
        raise EupasError(
            f"No column of {regions.cells.sheet.name} tells its rows apart. If it is a boundary, "
            "cut it into cells, as in --grid 500 or --h3 8."
        )
    names = [column for column in keys if not column.numeric and not _coded(column)]
    name = max(names, key=lambda c: (c.says(_NAME), len(c.values)), default=None)
    scores = {column: _score(column, len(regions.rows), inputs) for column in keys}
    if name:
        # It matches rows as the name too, so any sound code makes a better id.
        scores[name] = len(name.values) / len(regions.rows) - 0.05
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    best, *others = ranked
    alternatives = [
        column
        for column in others
        if column is not name
        and scores[column] > scores[best] - 2.5
        and not (column.fractional or column.says(_MEASURE))
        and texts(column.cells) != texts(best.cells)
    ]
    return [best, *alternatives], None if name is best else name


def lacks_header(regions: Sample, inputs: Sequence[Sample]) -> bool:
    """Whether a one-column file starts with an id, where its column's name should be."""
    first, *others = regions.cells.sheet.columns
    used = any(first in column.values for sample in inputs for column in sample.columns)
    return not others and (used or is_number(first))


def _score(column: Column, rows: int, inputs: Sequence[Sample]) -> float:
    index = RegionIndex(list(column.values))
    theirs = [other for sample in inputs for other in sample.columns]
    return (
        2 * max((_match(other, index) for other in theirs), default=0)
        + any(names_alike(column.name, other.name) for other in theirs)
        + len(column.values) / rows
        + 0.5 * column.says(_ID)
        - 0.1 * column.says(r"\d")  # Exports number the copies of a column.
        - column.numbers_rows
        - 2 * (column.says(_MEASURE) or (column.fractional and not column.says(_ID)))
    )


def _match(column: Column, index: RegionIndex) -> float:
    """Near one if the column's values are many different ids."""
    commonest = dict(column.values.most_common(500))
    found = [rows for text, rows in commonest.items() if index.find(text) >= 0]
    return sum(found) / sum(commonest.values()) * min(1, len(found) / 10)


def _coded(column: Column) -> bool:
    return not column.says(_NAME) and all(re.search(r"\d", text) for text in column.values)


def names_alike(ours: str, theirs: str) -> bool:
    """LocationID and PULocationID."""
    return len(bare(ours)) > 3 and bare(ours) != "name" and bare(ours) in bare(theirs)
