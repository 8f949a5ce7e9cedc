"""Parquet and GeoParquet."""

import json
from collections.abc import Iterator
from typing import Any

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
    sheet = arrow_sheet(
        file.name, schema, footer.metadata, footer.num_rows, batches, _shapes(footer)
    )
    return [with_fixed_header(sheet)]


def _shapes(footer: pq.FileMetaData) -> dict[str, dict[str, Any]]:
    """The columns of Parquet's own geometry types, described as GeoParquet would."""
    shapes = {}
    for column in footer.schema:
        if column.logical_type.type in ("GEOMETRY", "GEOGRAPHY"):
            crs = json.loads(column.logical_type.to_json()).get("crs") or ""
            crs = crs if isinstance(crs, str) else json.dumps(crs)
            if crs.startswith("projjson:"):  # The rest is a key of the file's metadata.
                key = crs.removeprefix("projjson:").encode()
                crs = (footer.metadata or {}).get(key, key).decode()
            code = crs.removeprefix("srid:")
            crs = f"EPSG:{code}" if code.isdigit() else crs
            shapes[column.path] = {"crs": None if code in ("", "0") else crs}
    return shapes


def _open(file: File) -> pq.ParquetFile:
    # These two settings keep a file that is one huge row group from being loaded whole.
    return pq.ParquetFile(file.seekable(), buffer_size=2**20, pre_buffer=False)
