"""From any CRS to longitude and latitude, without the network."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache

from pyproj import CRS, Transformer
from pyproj.exceptions import ProjError
from pyproj.network import is_network_enabled, set_network_enabled  # type: ignore[attr-defined]

from eupas.model.arrays import Floats
from eupas.model.errors import EupasError

ToDegrees = Callable[[Floats, Floats], tuple[Floats, Floats]]

_SWITCHING = threading.Lock()


@contextmanager
def proj_offline() -> Iterator[None]:
    """A CRS can name a grid to download, and the city must not depend on the host's settings."""
    # A thread's first call copies pyproj's default, which must not be in mid-change.
    with _SWITCHING:
        enabled = is_network_enabled()
    if enabled:
        _set_network_in_this_thread(False)
    try:
        yield
    finally:
        if enabled:
            _set_network_in_this_thread(True)


def _set_network_in_this_thread(enabled: bool) -> None:
    """pyproj also sets the default for new threads, so a new thread reads that and puts it back."""
    with _SWITCHING, ThreadPoolExecutor(1) as other:
        default = other.submit(is_network_enabled).result()
        set_network_enabled(enabled)
        other.submit(set_network_enabled, default).result()


def to_degrees(crs: str | None, file: str = "the file") -> ToDegrees | None:
    """None where coordinates are longitude and latitude already, or of no known place."""
    try:
        return _converter(crs) if crs else None
    except _UnknownShiftError as error:
        raise EupasError(
            f"{file} is in {error}, whose datum has no known shift to WGS 84, so its points could "
            "land hundreds of metres off. Give `crs` as a PROJ string with the publisher's shift, "
            'as in "+proj=tmerc ... +towgs84=-752,-358,-179", or use a copy in WGS 84.'
        ) from None
    except ProjError:
        raise EupasError(f"The CRS of {file} does not convert to degrees. Set `crs`.") from None


class _UnknownShiftError(Exception):
    pass


def _needs_no_shift(crs: CRS) -> bool:
    """Datums on the GRS 80 and WGS 84 ellipsoids are centred on the Earth, unless PROJ knows
    better, and maps on a sphere take their degrees from one of those."""
    shape = crs.ellipsoid
    return shape is None or shape.semi_major_metre in (6_378_137, shape.semi_minor_metre)


@cache
@proj_offline()
def _converter(text: str) -> ToDegrees | None:
    crs = CRS(text)
    if crs.is_engineering or crs.equals("OGC:CRS84", ignore_axis_order=True):
        return None
    # A ballpark transformation is PROJ's name for ignoring the datum.
    ballpark = _needs_no_shift(crs)
    try:
        transformer = Transformer.from_crs(
            crs, "OGC:CRS84", always_xy=True, allow_ballpark=ballpark
        )
    except ProjError:
        if ballpark:
            raise
        raise _UnknownShiftError(crs.name) from None

    @proj_offline()
    def convert(x: Floats, y: Floats) -> tuple[Floats, Floats]:
        return transformer.transform(x, y)

    return convert
