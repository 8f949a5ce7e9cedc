"""A frame's index as the regions' ids, so that answers join back onto it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import pandas as pd
from pandas.api.types import infer_dtype, is_float_dtype

from eupas.model.data.city import IdType
from eupas.model.errors import ArgumentError, EupasError

from ..parsing.text import distinct, texts, value_key
from ..readers.frame import to_arrow
from ..sections.regions import read_regions
from ..sources.frame import INDEX, FrameSource
from ..spatial.regions import Regions
from ..spec import Place, RegionsSpec, TargetSpec, TripsSpec, ZonedSpec
from .sections import Given, Keys

_ID_TYPES: dict[str, IdType] = {
    "integer": "integer",
    "floating": "float",
    "integer-na": "integer",
    "mixed-integer-float": "float",
}
_OF_THE_INDEX = (INDEX, "index_right", "index_left")
"""The last two are what a spatial join calls the index of its other frame."""
_CITED_ROWS = 5_000


def with_id(given: Given) -> Keys:
    """The keys of regions or zones, with the index as `id` unless they have no need of it."""
    keys, source = given.keys, given.source
    if source is None or keys.keys() & {"grid", "h3"}:
        return keys
    if "id" not in keys:
        index = source.frame.index
        if index.nlevels > 1:
            raise ArgumentError(
                f"{given.argument}: Its index has {index.nlevels} levels, and a region has one id. "
                "Use `set_index` on the column of ids, or give that as `id`."
            )
        # `concat` leaves row numbers that repeat, on areas that have nothing to do with each other.
        if source.has_row_numbers and not index.is_unique:
            raise ArgumentError(
                f"{given.argument}: Its index is the regions' ids, and has "
                f"{index[index.duplicated()][0]} more than once. Use `set_index` on the column of "
                "ids, or `reset_index`. To merge the rows that share a number, name the index "
                "with `rename_axis`."
            )
    keys = {"id": source.levels[0]} | keys
    return keys | {"path": source.with_row_numbers} if keys["id"] == source.levels[0] else keys


@dataclass(frozen=True)
class Areas:
    """Regions or zones, with the frame that they came from."""

    spec: RegionsSpec
    regions: Regions

    @classmethod
    def read(cls, spec: RegionsSpec) -> Self:
        areas = cls(spec, read_regions(spec))
        if areas.source and spec.id == areas.source.levels[0]:
            areas._check_labels_kept(areas.source)
        return areas

    @property
    def source(self) -> FrameSource | None:
        """None for cells, whose ids are no frame's."""
        source = self.spec.source
        return source if isinstance(source, FrameSource) and not self.regions.are_cells else None

    @cached_property
    def id_type(self) -> IdType:
        labels = dict(self.source.columns).get(self.spec.id or "") if self.source else None
        if labels is None:
            return "text"
        if isinstance(labels.dtype, pd.CategoricalDtype):
            labels = labels.cat.categories
        return _ID_TYPES.get(infer_dtype(labels), "text")

    @property
    def are_row_numbers(self) -> bool:
        source = self.source
        return bool(source and source.has_row_numbers and self.spec.id == source.levels[0])

    @cached_property
    def other_ids(self) -> dict[str, list[str]]:
        """The frame's columns that tell its rows apart, and do not merely repeat its ids."""
        assert self.source
        sheet, found = self.source.sheet, {}
        for name, values in self.source.columns:
            if name in sheet.columns and name not in sheet.shapes and not _has_fractions(values):
                found[name] = list(map(value_key, texts(to_arrow(values))))
        own = found.pop(self.spec.id or "", None)
        return {
            name: ids for name, ids in found.items() if len(set(ids)) == len(ids) and ids != own
        }

    def check_cited(self, section: ZonedSpec) -> None:
        """Areas numbered from 1 would match row numbers from 0, and each land one row out."""
        if not self.are_row_numbers:
            return
        for where, cited in _cited_ids(section):
            by_number = sum(self.regions.index.find(text) >= 0 for text in cited)
            hits = {name: len(cited.intersection(ids)) for name, ids in self.other_ids.items()}
            if max(hits.values(), default=0) >= max(by_number, 1):
                column = max(hits, key=hits.__getitem__)
                raise EupasError(
                    f"The ids in {where} match the column {column!r} of {self.regions.file}, but "
                    f"that frame's ids are its index. Use `set_index({column!r})` on it. If the "
                    "index is meant, name it with `rename_axis`."
                )

    def _check_labels_kept(self, source: FrameSource) -> None:
        parse = {"text": str, "integer": int, "float": float}[self.id_type]
        labels = set(source.frame.index.get_level_values(0).tolist())
        for region_id in self.regions.ids:
            if parse(region_id) not in labels:
                raise EupasError(
                    f"A label of its index would become the id {region_id!r}, so answers would "
                    "not join back onto the frame. Make the index numbers, or text with no stray "
                    "spaces or decimal zeros. Or keep the ids in a column, and give that as `id`."
                )


def _has_fractions(values: pd.Series) -> bool:
    return bool(is_float_dtype(values.dtype) and (values.round(2) != values).any())


def _cited_ids(section: ZonedSpec) -> Iterator[tuple[str, set[str]]]:
    """Where a section names areas by id, and the first of those ids."""
    if isinstance(section, TargetSpec) and isinstance(section.covers, tuple) and not section.zones:
        yield "`covers`", set(map(value_key, section.covers))
    if isinstance(section, TripsSpec) and section.matrix:
        sheet = next(section.source.open(section)).select(()).sheets[0]
        yield f"the header of {sheet.name}", set(map(value_key, sheet.columns))
    for _, place in section:
        if isinstance(place, Place) and place.id and place.id not in _OF_THE_INDEX:
            sheet = next(section.source.open(section)).select([place.id]).sheets[0]
            for rows, _ in sheet.batches([place.id]):
                cited = distinct(rows[place.id])[0][:_CITED_ROWS]
                yield f"column {place.id!r}", set(map(value_key, cited))
                break
