"""Which projected CRS puts a file's points in the regions."""

import numpy as np
from pyproj import CRS, Proj
from pyproj.aoi import AreaOfInterest
from pyproj.database import query_crs_info
from pyproj.enums import PJType
from pyproj.exceptions import ProjError

from model.arrays import Floats
from training.ingest.locator import Locator
from training.ingest.shapes import to_degrees

_NEAR_BEST = 0.95


def fitting_crs(x: Floats, y: Floats, locator: Locator) -> list[str]:
    """Likeliest first. An old datum can shift points a street away and still fit, so the CRS
    that most others agree with comes first, and one that repeats an answer is left out."""
    used_here = query_crs_info("EPSG", PJType.PROJECTED_CRS, AreaOfInterest(*locator.bounds))
    found = {}
    for code in (info.code for info in used_here):
        crs = f"EPSG:{code}"
        if _lands_near(crs, x, y, locator) and (convert := to_degrees(crs)):
            found[crs] = locator.locate(*convert(x, y))
    placed = {crs: np.count_nonzero(regions >= 0) for crs, regions in found.items()}
    fit = [crs for crs in found if placed[crs] >= max(1, _NEAR_BEST * max(placed.values()))]
    agree = {a: [b for b in fit if np.mean(found[a] == found[b]) > 0.99] for a in fit}
    ranked = sorted(fit, key=lambda crs: (-len(agree[crs]), _oddity(crs)))
    return [crs for i, crs in enumerate(ranked) if not set(agree[crs]) & set(ranked[:i])]


def _lands_near(crs: str, x: Floats, y: Floats, locator: Locator) -> bool:
    """A quick test with no change of datum, which is the slow part."""
    try:
        lon, lat = Proj(crs)(np.nanmedian(x), np.nanmedian(y), inverse=True)
    except ProjError:
        return False
    west, south, east, north = locator.bounds
    return bool(west - 0.1 < lon < east + 0.1 and south - 0.1 < lat < north + 0.1)


def _oddity(crs: str) -> tuple[bool, int]:
    """Among equals, the usual one has easting first and was registered first."""
    return CRS(crs).axis_info[0].direction != "east", int(crs.removeprefix("EPSG:"))
