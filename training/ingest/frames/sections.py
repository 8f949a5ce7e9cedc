"""A section as the caller gives it: a frame, a path, or a dict of keys."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyproj import CRS

from eupas.model.errors import ArgumentError

from ..readers.frame import column_name
from ..sources.frame import FrameSource
from ..sources.memory import TableSource

Keys = dict[str, Any]

PLACES = ("place", "origin", "destination")
_LISTS = (list, tuple, set, frozenset, range, np.ndarray, pd.Index, pd.Series)


@dataclass(frozen=True)
class Given:
    argument: str
    keys: Keys
    is_bare: bool
    """It is a frame alone, so more than its place may be guessed."""
    series: str | None
    """The one column, if it was a Series."""
    zones: "Given | None"

    @property
    def source(self) -> FrameSource | None:
        source = self.keys.get("path")
        return source if isinstance(source, FrameSource) else None

    def completed(self, guessed: Keys) -> Keys:
        keys = self.keys | guessed
        if source := self.source:
            places = [keys.get(key) for key in PLACES]
            ids = [place.get("id") if isinstance(place, dict) else place for place in places]
            if "matrix" in keys or source.levels[0] in ids:
                keys["path"] = source.with_row_numbers
        return keys


class Sections:
    """A frame that several sections are given is one source, and so is read once."""

    def __init__(self) -> None:
        self._sources: dict[tuple[int, str | None], FrameSource | TableSource] = {}

    def given(self, argument: str, section: object, name: str) -> Given:
        """`name` is for the values of a Series that has none."""
        is_bare = not isinstance(section, Mapping)
        stated = dict(section) if isinstance(section, Mapping) else {"path": section}
        rows, zones, series = stated.pop("path", None), stated.pop("zones", None), None
        keys: Keys = _plain({key: value for key, value in stated.items() if value is not None})
        if isinstance(rows, pd.Series):
            series = column_name(rows.name) or ("geometry" if rows.dtype == "geometry" else name)
        if isinstance(rows, pd.DataFrame | pd.Series | pa.Table):
            if (key := (id(rows), series)) not in self._sources:
                self._sources[key] = _source(argument, rows, series)
            keys["path"] = self._sources[key]
        elif rows is not None or is_bare:
            keys["path"] = _paths(argument, rows)
        if zones is not None and argument == "regions":
            raise ArgumentError("regions: `zones` belongs in the section whose ids name them.")
        inner = None if zones is None else self.given(f"{argument}['zones']", zones, "geometry")
        drawn = isinstance(rows, pd.Series) and rows.dtype == "geometry"
        return Given(argument, keys, is_bare, None if drawn else series, inner)


def _source(argument: str, rows: Any, series: str | None) -> FrameSource | TableSource:
    if isinstance(rows, pa.Table):
        return TableSource(argument, rows)
    if not len(rows):
        raise ArgumentError(f"{argument} has no rows. Check the filter that made it.")
    return FrameSource(argument, rows if series is None else rows.to_frame(series))


def _paths(argument: str, value: object) -> list[str]:
    paths: Any = value if isinstance(value, list | tuple) else [value]
    for path in paths:
        if not isinstance(path, str | os.PathLike):
            several = path is not value and isinstance(path, pd.DataFrame)
            raise ArgumentError(
                f"{argument}: Join the frames into one, with `pandas.concat`."
                if several
                else f"{argument}: Give a pandas frame or Series, an Arrow table, a path, or a "
                f"dict with one of those as its `path`, and not {type(path).__name__}."
            )
    return [os.fspath(path) for path in paths]


def _plain(value: Any) -> Any:
    """What TOML could hold, from what NumPy, pandas and pyproj have in its place."""
    if isinstance(value, Mapping):
        return {column_name(key): _plain(inner) for key, inner in value.items()}
    if isinstance(value, _LISTS):
        return [_plain(item) for item in value]
    if isinstance(value, np.datetime64):
        value = pd.Timestamp(value)
    if isinstance(value, datetime):
        return value.date()
    if isinstance(value, CRS):
        return value.to_json()
    return value.item() if isinstance(value, np.generic) else value
