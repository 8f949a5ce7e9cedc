"""What the libraries raise on a bad file, as an error that names the file."""

import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from xml.etree.ElementTree import ParseError

import pyarrow as pa
from pyogrio.errors import DataLayerError, DataSourceError
from python_calamine import CalamineError

from eupas.model.errors import EupasError

from .csv_module import csv

_READ_ERRORS = (
    CalamineError,
    DataLayerError,
    DataSourceError,
    EOFError,
    NotImplementedError,
    OSError,
    ParseError,
    RecursionError,
    ValueError,  # Of JSON and encodings.
    csv.Error,
    lzma.LZMAError,
    pa.ArrowException,
    zipfile.BadZipFile,
    zlib.error,
)


class NoTableError(EupasError):
    """A file that is whole and holds no rows, as an archive's notes and metadata may."""


@contextmanager
def reading(name: str) -> Iterator[None]:
    try:
        yield
    except _READ_ERRORS as error:
        raise EupasError(
            f"Cannot read {name}: it is damaged, incomplete, or not what its extension says "
            f"({str(error)[:200]})."
        ) from None
