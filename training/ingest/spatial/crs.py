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


@cache
@proj_offline()
def to_degrees(crs: str | None) -> ToDegrees | None:
    """None where coordinates are longitude and latitude already, or of no known place."""
    if (
        crs is None
        or CRS(crs).is_engineering
        or CRS(crs).equals("OGC:CRS84", ignore_axis_order=True)
    ):
        return None
    try:
        transformer = Transformer.from_crs(crs, "OGC:CRS84", always_xy=True)
    except ProjError:
        raise EupasError(f"{CRS(crs).name} does not convert to degrees. Set `crs`.") from None

    @proj_offline()
    def convert(x: Floats, y: Floats) -> tuple[Floats, Floats]:
        return transformer.transform(x, y)

    return convert
