"""Sizes past which a build is refused."""

from eupas.model.errors import EupasError
from eupas.model.limits import MAX_REGIONS

MAX_CATEGORIES = 20_000
MAX_TABLE_CELLS = 100_000_000
"""Regions times the categories of all tables. They are dense, and training holds several copies."""

MAX_GRID_METRES = 1_500_000
"""From the middle of a grid's UTM zone. There a cell's side is 3% short."""

MAX_SPLIT_VALUES = 200
MAX_PERIODS = 20_000
MAX_HISTORY_CELLS = 200_000_000
"""Regions times the periods of one history. It is stored sparse, but a forecast is dense."""
MAX_SHARED_CELLS = 50_000_000
"""Figures above zero that sharing out zones may make, as each zone's is spread over its regions."""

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


def check_history(regions: int, periods: int, period: str) -> None:
    if periods > (limit := min(MAX_PERIODS, MAX_HISTORY_CELLS // regions)):
        raise EupasError(
            f"The history has {periods:,} {period}s, and the limit for {regions:,} regions is "
            f"{limit:,}. Choose a longer `period`, fewer years with `where`, or larger regions."
        )


def check_shared(cells: float) -> None:
    if cells > MAX_SHARED_CELLS:
        raise EupasError(
            f"Sharing these `zones` among the regions would make about {cells:,.0f} figures, and "
            f"the limit is {MAX_SHARED_CELLS:,}. Use larger regions, or leave this input out."
        )


def check_unpacked(name: str, size: int, packed: int, whole: bool = False) -> None:
    limit = MAX_UNPACKED_WHOLE_BYTES if whole else MAX_UNPACKED_BYTES
    limit = min(limit, max(ANY_RATIO_BYTES, MAX_PACKING_RATIO * packed))
    if size > limit:
        raise EupasError(
            f"{name} unpacks to more than the limit of {limit / 1e9:.3g} GB for its kind and size. "
            "Unpack it yourself, or save it as CSV or Parquet."
        )
