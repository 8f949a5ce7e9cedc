"""What pyogrio does not offer of GDAL, through its C interface.

pyogrio's own settings hold for the whole process, and these in the calling thread alone.
"""

import ctypes
import io
import sys
import tempfile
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
for _name in ("CPLCalloc", "VSIFOpenL", "OGR_G_GetLinearGeometry", "CPLGetErrorHandler"):
    getattr(_GDAL, _name).restype = ctypes.c_void_p
_GDAL.VSIFReadL.restype = ctypes.c_size_t
_FAILURE = 3
_MOST_HANDLERS = 100
_Handler = ctypes.CFUNCTYPE(None, ctypes.c_int, ctypes.c_int, ctypes.c_char_p)


def _empty_response(*request: int | None) -> int:
    """A CPLHTTPResult with no data. Null would send the request on to the network."""
    return int(_GDAL.CPLCalloc(ctypes.c_size_t(1), ctypes.c_size_t(256)))


_FETCH = ctypes.CFUNCTYPE(ctypes.c_void_p, *[ctypes.c_void_p] * 7)(_empty_response)


@contextmanager
def offline() -> Iterator[None]:
    """A file can make GDAL fetch an address, such as a CRS given as a link."""
    with ExitStack() as stack:
        # The index of a large OpenStreetMap file would go in the working folder.
        for key, value in {**_OFFLINE, b"CPL_TMPDIR": tempfile.gettempdirb()}.items():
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
def quiet() -> Iterator[list[str]]:
    """Drop GDAL's warnings, and list the failures that it reports without raising them."""
    failures: list[str] = []

    def collect(level: int, code: int, message: bytes) -> None:
        if level >= _FAILURE:
            failures.append(message.decode(errors="replace"))

    handler = _Handler(collect)
    # catch_warnings would silence other threads too, and undo any filter that they add meanwhile.
    pattern = _InOneThread()
    pattern.match = bool
    entry, filters = ("ignore", pattern, RuntimeWarning, None, 0), cast(list[Any], warnings.filters)
    filters.insert(0, entry)
    # Outside the thread that imported pyogrio, GDAL would print them.
    _GDAL.CPLPushErrorHandler(handler)
    try:
        yield failures
    finally:
        # When a call fails, pyogrio leaves a handler of its own on top. Were ours left beneath it,
        # GDAL would call it after it is freed.
        ours = ctypes.cast(handler, ctypes.c_void_p).value
        for _ in range(_MOST_HANDLERS):
            top = _GDAL.CPLGetErrorHandler(None)
            _GDAL.CPLPopErrorHandler()
            if top == ours:
                break
        del pattern.match  # Another thread may have copied the filters.
        if entry in filters:
            filters.remove(entry)


@contextmanager
def guarded() -> Iterator[list[str]]:
    """Around every call that has GDAL read a file."""
    with offline(), quiet() as failures:
        yield failures


class Stream(io.RawIOBase):
    """The bytes of a file in GDAL's own file system, from start to end."""

    def __init__(self, path: str) -> None:
        with guarded():
            self._handle = ctypes.c_void_p(_GDAL.VSIFOpenL(path.encode(), b"rb"))
        if not self._handle:
            raise OSError("it cannot be unpacked")
        self._position = 0

    def readinto(self, buffer: Any) -> int:
        target = (ctypes.c_char * len(buffer)).from_buffer(buffer)
        one, size = ctypes.c_size_t(1), ctypes.c_size_t(len(buffer))
        with guarded():
            count = int(_GDAL.VSIFReadL(target, one, size, self._handle))
        self._position += count
        return count

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        """Without this, zipfile would not tell its position."""
        return True

    def tell(self) -> int:
        return self._position

    def close(self) -> None:
        if self._handle and not self.closed:
            _GDAL.VSIFCloseL(self._handle)
        super().close()


@contextmanager
def _geometry(shape: bytes | str) -> Iterator[ctypes.c_void_p]:
    """From WKB or WKT. Null if it is neither."""
    geometry = ctypes.c_void_p()
    with quiet():
        if isinstance(shape, str):
            text = ctypes.c_char_p(shape.encode())
            _GDAL.OGR_G_CreateFromWkt(ctypes.byref(text), None, ctypes.byref(geometry))
        else:
            _GDAL.OGR_G_CreateFromWkb(shape, None, ctypes.byref(geometry), len(shape))
        try:
            yield geometry
        finally:
            _GDAL.OGR_G_DestroyGeometry(geometry)


def linear(shape: bytes | str) -> bytes | None:
    """As WKB, with each arc cut into lines a degree apart."""
    with _geometry(shape) as curved:
        if not curved:
            return None
        lines = ctypes.c_void_p(_GDAL.OGR_G_GetLinearGeometry(curved, ctypes.c_double(1), None))
        _GDAL.OGR_G_FlattenTo2D(lines)
        wkb = ctypes.create_string_buffer(_GDAL.OGR_G_WkbSize(lines))
        _GDAL.OGR_G_ExportToWkb(lines, 1, wkb)
        _GDAL.OGR_G_DestroyGeometry(lines)
        return wkb.raw


def middle(shape: bytes) -> tuple[float, float]:
    """Of its bounds."""
    bounds = (ctypes.c_double * 4)()
    with _geometry(shape) as geometry:
        _GDAL.OGR_G_GetEnvelope(geometry, bounds)
    west, east, south, north = bounds
    return (west + east) / 2, (south + north) / 2
