"""Which columns are coordinates, and which CRS puts them in the regions."""

import re
from contextlib import suppress
from itertools import product

import numpy as np
from pyproj import CRS, Proj
from pyproj.aoi import AreaOfInterest
from pyproj.database import query_crs_info
from pyproj.enums import PJType
from pyproj.exceptions import ProjError

from eupas.model.arrays import Floats
from eupas.model.errors import EupasError
from eupas.model.threads import taking_turns

from ..spatial.crs import to_degrees
from ..spatial.regions import AnyLocator
from .sample import Column

_EAST = r"longitude?|long|lng|lon|easting|east|rechtswert|x"
_NORTH = r"latitude?|lat|northing|north|hochwert|y"
_NEAR_BEST = 0.95


def coordinate_pairs(columns: list[Column], locator: AnyLocator) -> list[tuple[Column, Column]]:
    """Columns whose names differ only in the axis, or else whose values lie around the regions."""
    numeric = [column for column in columns if column.numeric]
    easts, norths = ([(_stem(c, axis), c) for c in numeric] for axis in (_EAST, _NORTH))
    named = [
        (east, north)
        for (stem, east), (other, north) in product(easts, norths)
        if stem is not None and stem == other and east is not north
    ]
    west, south, east, north = locator.bounds
    lons = [c for c in numeric if c.fractional and west < np.median(c.numbers) < east]
    lats = [c for c in numeric if c.fractional and south < np.median(c.numbers) < north]
    return named or list(zip(lons, lats, strict=False))


def _stem(column: Column, axis: str) -> str | None:
    """The name without its axis, which may be run together with it: INTPTLON, xcoord."""
    for pattern in (f"^({axis})$", f"({axis})$|^({axis})(?=co)"):
        if (words := [re.sub(pattern, "", word) for word in column.words]) != column.words:
            return "".join(words)
    return None


def fitting_crs(x: Floats, y: Floats, locator: AnyLocator) -> list[str]:
    """Likeliest first. An old datum can shift points a street away and still fit, so the CRS
    that most others agree with comes first, and one that repeats an answer is left out."""
    # Many US state planes in feet have only Esri's codes.
    return _fitting("EPSG", x, y, locator) or _fitting("ESRI", x, y, locator)


def _fitting(authority: str, x: Floats, y: Floats, locator: AnyLocator) -> list[str]:
    used_here = query_crs_info(authority, PJType.PROJECTED_CRS, AreaOfInterest(*locator.bounds))
    found = {}
    for code in (info.code for info in used_here):
        crs = f"{authority}:{code}"
        with suppress(EupasError):  # Its datum has no known shift.
            if _lands_near(crs, x, y, locator) and (convert := to_degrees(crs)):
                found[crs] = locator.locate(*convert(x, y))
    placed = {crs: np.count_nonzero(regions >= 0) for crs, regions in found.items()}
    fit = [crs for crs in found if placed[crs] >= max(1, _NEAR_BEST * max(placed.values()))]
    agree = {a: [b for b in fit if np.mean(found[a] == found[b]) > 0.99] for a in fit}
    ranked = sorted(fit, key=lambda crs: (-len(agree[crs]), _tie_break(crs)))
    return [crs for i, crs in enumerate(ranked) if not set(agree[crs]) & set(ranked[:i])]


def _lands_near(crs: str, x: Floats, y: Floats, locator: AnyLocator) -> bool:
    """A quick test with no change of datum, which is the slow part."""
    try:
        with taking_turns():
            lon, lat = Proj(crs)(np.nanmedian(x), np.nanmedian(y), inverse=True)
    except ProjError:
        return False
    west, south, east, north = locator.bounds
    return bool(west - 0.1 < lon < east + 0.1 and south - 0.1 < lat < north + 0.1)


def _tie_break(crs: str) -> tuple[bool, int]:
    """Among equals, the usual one has easting first and was registered first."""
    return CRS(crs).axis_info[0].direction != "east", int(crs.partition(":")[2])
