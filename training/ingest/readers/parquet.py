"""Parquet and GeoParquet."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.parquet as pq

from ..spec import ReadOptions
from .arrow import BATCH_ROWS, arrow_sheet
from .file import File
from .sheet import SheetMaker, with_fixed_header


def open_parquet(file: File, options: ReadOptions) -> list[SheetMaker]:
    def batches(columns: list[str]) -> Iterator[pa.RecordBatch]:
        with _open(file) as parquet:
            yield from parquet.iter_batches(BATCH_ROWS, columns=columns)

    with _open(file) as parquet:
        schema, footer = parquet.schema_arrow, parquet.metadata
    sheet = arrow_sheet(file.name, schema, footer.metadata, footer.num_rows, batches)
    return [with_fixed_header(sheet)]


def _open(file: File) -> pq.ParquetFile:
    # These two settings keep a file that is one huge row group from being loaded whole.
    return pq.ParquetFile(file.seekable(), buffer_size=2**20, pre_buffer=False)
