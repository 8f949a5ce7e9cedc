"""A wide trip matrix, presented as a table with one row for each cell."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from eupas.model.errors import EupasError

from ..parsing.ids import RegionIndex
from ..parsing.text import is_margin, texts
from ..readers.sheet import Batch, Sheet
from ..spec import ReadOptions
from .source import Part, Selection, Source

ROW, COLUMN, CELL = "row labels", "column labels", "cells"


@dataclass(frozen=True)
class MatrixSource:
    wide: Source
    index: RegionIndex

    def sizes(self) -> list[int]:
        return self.wide.sizes()

    def open(self, options: ReadOptions) -> Iterator[Part]:
        return (_OpenMatrix(part, self.index) for part in self.wide.open(options))


@dataclass(frozen=True)
class _OpenMatrix:
    wide: Part
    index: RegionIndex

    def select(
        self, columns: Sequence[str], prefer_shapes: bool = False, summed: Sequence[str] = ()
    ) -> Selection:
        selection = self.wide.select(())
        return replace(selection, sheets=[_melted(sheet, self.index) for sheet in selection.sheets])


def _melted(sheet: Sheet, index: RegionIndex) -> Sheet:
    def is_data(label: str) -> bool:
        return index.find(label) >= 0 or (label != "" and not is_margin(label))

    first = next((i for i, name in enumerate(sheet.columns) if index.find(name) >= 0), None)
    if first is None:
        raise EupasError(f"{sheet.name} is no trip matrix: its header holds no region ids.")
    labels_at = _label_column(sheet, index)
    start = labels_at + 1 if labels_at < first else 0
    data = [
        i for i in range(start, len(sheet.columns)) if i != labels_at and is_data(sheet.columns[i])
    ]

    def read(positions: Sequence[int]) -> Iterator[Batch]:
        for batch in sheet.read([labels_at, *data]):
            labels = np.array(texts(batch.columns[0]), dtype=object)
            kept = np.array([is_data(label) for label in labels], dtype=bool)
            mixed = len({column.type for column in batch.columns[1:]}) > 1
            cells = [c.cast(pa.string()) if mixed else c for c in batch.columns[1:]]
            columns, rows = np.indices((len(data), kept.sum())).reshape(2, -1)
            melted = (
                pa.array(labels[kept], pa.string()).take(rows),
                pa.array([sheet.columns[i] for i in data]).take(columns),
                pa.concat_arrays([column.filter(kept) for column in cells]),
            )
            yield replace(batch, columns=[melted[i] for i in positions])

    return Sheet(
        sheet.name, (ROW, COLUMN, CELL), read, separator=sheet.separator, notes=sheet.notes
    )


def _label_column(sheet: Sheet, index: RegionIndex) -> int:
    """Of the columns not headed by a region, the one that names the most regions."""
    others = [i for i, name in enumerate(sheet.columns) if index.find(name) < 0]
    for batch in sheet.read(others) if others else ():
        named = [sum(row >= 0 for row in set(map(index.find, texts(c)))) for c in batch.columns]
        if max(named):
            return others[named.index(max(named))]
    raise EupasError(f"{sheet.name} is no trip matrix: no column labels its rows with region ids.")
