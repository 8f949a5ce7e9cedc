"""Sizes past which a build is refused."""

from eupas.model.errors import EupasError
from eupas.model.limits import MAX_REGIONS

MAX_CATEGORIES = 20_000
MAX_TABLE_CELLS = 100_000_000
"""Regions times the categories of all tables. They are dense, and training holds several copies."""

MAX_UNPACKED_BYTES = 50 * 10**9
MAX_UNPACKED_WHOLE_BYTES = 2 * 10**9
"""For what is held in memory whole: a workbook, a gzipped layer, or zipped Parquet."""
MAX_PACKING_RATIO, ANY_RATIO_BYTES = 200, 500 * 10**6
"""Real tables shrink to a tenth or so. Past the second figure, one that shrank more is refused."""

MAX_NESTING, MAX_MEMBERS = 3, 50_000
MAX_INNER_BYTES = 20 * 10**9
"""Of the archives and geodatabases in an archive, which are unpacked to temporary files."""
MAX_PARSED_BYTES = 500 * 10**6
"""Of JSON records, TopoJSON or an answer of the Overpass API."""

MAX_ROW_CHARACTERS = 50 * 10**6


def check_regions(count: float, remedy: str) -> None:
    if count > MAX_REGIONS:
        raise EupasError(f"There are more regions than the limit of {MAX_REGIONS:,}. {remedy}")


def check_unpacked(name: str, size: int, packed: int, whole: bool = False) -> None:
    limit = MAX_UNPACKED_WHOLE_BYTES if whole else MAX_UNPACKED_BYTES
    limit = min(limit, max(ANY_RATIO_BYTES, MAX_PACKING_RATIO * packed))
    if size > limit:
        raise EupasError(
            f"{name} unpacks to more than the limit of {limit / 1e9:.3g} GB for its kind and size. "
            "Unpack it yourself, or save it as CSV or Parquet."
        )
