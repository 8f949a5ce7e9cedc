"""An Arrow table as a source."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa

from ..readers.arrow import BATCH_ROWS, arrow_sheet
from ..readers.sheet import Sheet
from ..spec import ReadOptions
from .source import Part, Selection, renamed


@dataclass(frozen=True, eq=False)
class TableSource:
    """Read as the same table in a Parquet file would be, GeoParquet's metadata included.

    Give sections the same `TableSource` for them to share a scan.
    """

    name: str
    table: pa.Table

    def sizes(self) -> list[int]:
        return [self.table.nbytes]

    def open(self, options: ReadOptions) -> Iterator[Part]:
        table = self.table
        sheet = arrow_sheet(
            self.name,
            table.schema,
            table.schema.metadata,
            table.num_rows,
            lambda columns: table.to_batches(BATCH_ROWS),
        )
        yield OpenSheet(renamed(sheet, options.rename))


@dataclass(frozen=True)
class OpenSheet:
    sheet: Sheet

    def select(
        self, columns: Sequence[str], prefer_shapes: bool = False, summed: Sequence[str] = ()
    ) -> Selection:
        return Selection([self.sheet])
