"""Refusing a section whose rows were misread, or were not placed."""

from collections.abc import Mapping

from eupas.model.errors import EupasError

from ..parsing.cells import unreadable
from ..report import listed
from ..spatial.regions import Regions
from ..tally import Tally
from .query import Query

_TOLERATED_SHARE, _TOLERATED_ROWS = 0.05, 3
"""Unreadable cells past both are a misread column, not a few typing errors or a footer."""

_REMEDIES = {
    "no readable date": 'Give its `format`, such as "%d/%m/%Y", in `where` or in `time`.',
    "more cells than the header": "Name every column, and quote cells that hold the separator.",
}


def check_tally(
    query: Query, tally: Tally, regions: Regions, unmet: list[str], rows: Mapping[str, int]
) -> None:
    """`rows` has each sheet's number of them."""
    # Tables mark what is withheld in many ways, and in a target all of them mean unknown.
    amount = unreadable("number", query.value or query.count or "")
    for what, cells in tally.unreadable.items():
        by_sheet = tally.misread[what]
        if tally.placed:
            tolerated = max(_TOLERATED_ROWS, _TOLERATED_SHARE * tally.rows)
            # One month of many may be written in another way.
            one = any(n > max(_TOLERATED_ROWS, rows[name] / 2) for name, n in by_sheet.items())
            misread = (one or by_sheet.total() > tolerated) and not (
                query.target and what == amount
            )
        else:
            misread = cells.total > tally.outside
        if misread:
            at_fault = [name for name, _ in by_sheet.most_common()] or tally.files
            raise EupasError(
                f"In {listed(at_fault, 3)}, {tally.describe_unreadable(what)} "
                + _REMEDIES.get(what.partition(" in ")[0], "Check the column, or use `where`.")
            )
    if not tally.placed:
        cause = _cause(query, tally, regions, unmet)
        raise EupasError(f"No row of {listed(tally.files, 3)} was placed. {cause}")


def _cause(query: Query, tally: Tally, regions: Regions, unmet: list[str]) -> str:
    columns = ", ".join(repr(column) for place in query.places for column in place.columns)
    if not tally.rows:
        return "There are no rows under the header."
    if tally.filtered and not tally.outside and tally.filtered >= tally.missing:
        return " ".join([f"`where` filtered out {tally.filtered:,} rows.", *unmet])
    if tally.unmatched.total:
        return (
            f"The values of {columns}, such as {tally.unmatched.examples()}, are not ids or "
            f"names of the regions, such as {', '.join(map(repr, regions.ids[:3]))}. "
            "Check the column, and `id` under [regions]. A column of points is { geometry = ... }."
        )
    if not tally.outside:
        needed = ", ".join(map(repr, query.columns))
        return f"Every row has a blank or impossible value in one of {needed}."
    if query.covered is not None:
        return "Every row is outside the regions that the target covers."
    west, south, east, north = regions.locator.bounds
    return (
        f"Every point in {columns} is outside the regions. Check the `crs` of both, the sign of "
        f"the longitude, and that the file is of this city: {regions.file} lies around latitude "
        f"{(south + north) / 2:.2f}, longitude {(west + east) / 2:.2f}."
    )
