"""Settings for GDAL that hold in the calling thread alone.

pyogrio's own settings hold for the whole process, so these go through GDAL's C interface.
"""

import ctypes
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, cast

import pyogrio._ogr

_OFFLINE = {
    # No request gets past a proxy whose scheme does not exist, unless `no_proxy` exempts its host.
    b"GDAL_HTTP_PROXY": b"no://x",
    b"GDAL_HTTPS_PROXY": b"no://x",
    b"CPL_VSIL_CURL_ALLOWED_FILENAME": b"none",
}


def _library() -> ctypes.CDLL:
    """The copy of GDAL that pyogrio has loaded."""
    module = Path(pyogrio._ogr.__file__)
    if sys.platform == "win32":  # Elsewhere a module also gives the functions that it links to.
        bundled = (module.parent.parent / "pyogrio.libs").glob("gdal*.dll")
        return ctypes.CDLL(str(next(bundled, "gdal.dll")))
    return ctypes.CDLL(str(module))


_GDAL = _library()
_GDAL.CPLGetThreadLocalConfigOption.restype = ctypes.c_char_p
_GDAL.CPLCalloc.restype = ctypes.c_void_p


def _empty_response(*request: int | None) -> int:
    """A CPLHTTPResult with no data. Null would send the request on to the network."""
    return int(_GDAL.CPLCalloc(ctypes.c_size_t(1), ctypes.c_size_t(256)))


_FETCH = ctypes.CFUNCTYPE(ctypes.c_void_p, *[ctypes.c_void_p] * 7)(_empty_response)


@contextmanager
def offline() -> Iterator[None]:
    """A file can make GDAL fetch an address, such as a CRS given as a link."""
    with ExitStack() as stack:
        for key, value in _OFFLINE.items():
            before = _GDAL.CPLGetThreadLocalConfigOption(key, None)
            stack.callback(_GDAL.CPLSetThreadLocalConfigOption, key, before)
            _GDAL.CPLSetThreadLocalConfigOption(key, value)
        _GDAL.CPLHTTPPushFetchCallback(_FETCH, None)
        stack.callback(_GDAL.CPLHTTPPopFetchCallback)
        yield


class _InOneThread(threading.local):
    """Stands for a warning filter's pattern. It matches nothing until a thread sets `match`."""

    match: Any = frozenset[str]().__contains__


@contextmanager
def quiet() -> Iterator[None]:
    """Drop GDAL's warnings, which are of faults in shapes that the build report names."""
    # catch_warnings would silence other threads too, and undo any filter that they add meanwhile.
    pattern = _InOneThread()
    pattern.match = bool
    entry, filters = ("ignore", pattern, RuntimeWarning, None, 0), cast(list[Any], warnings.filters)
    filters.insert(0, entry)
    # Outside the thread that imported pyogrio, GDAL would print them.
    _GDAL.CPLPushErrorHandler(_GDAL.CPLQuietErrorHandler)
    try:
        yield
    finally:
        _GDAL.CPLPopErrorHandler()
        del pattern.match  # Another thread may have copied the filters.
        if entry in filters:
            filters.remove(entry)
