"""Tables in JSON, as the APIs of Socrata, CKAN and the US census give them."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pyarrow as pa

from ..parsing.text import clean
from ..spec import ReadOptions
from .errors import NoTableError
from .file import File
from .sheet import Batch, NotUtf8Error, Sheet, SheetMaker, with_fixed_header

_TOTALS = ("total", "total_count", "nhits", "@odata.count")


def open_records(file: File, options: ReadOptions, lines: bool = False) -> list[SheetMaker]:
    records = _records(document := parsed(file, options, lines))
    if not records:
        raise NoTableError(f"{file.name} holds neither a layer nor a list of records.")
    drawn = (key for record in records for key, value in record.items() if _is_shape(value))
    shapes: dict[str, str | None] = dict.fromkeys(map(clean, drawn))
    columns = text_columns(list(map(flattened, records)))
    sheet = json_sheet(file.name, columns, shapes)
    if (total := _stated_total(document)) > len(records):
        sheet = replace(sheet, notes=(page_note(file.name, f"an answer of {total:,} rows"),))
    return [with_fixed_header(sheet)]


def page_note(name: str, answer: str) -> str:
    return (
        f"{name} is one page of {answer}. Unless the other pages are in `path` too, rows are lost: "
        "download them."
    )


def _stated_total(document: Any) -> int:
    """How many records an API's wrapper says that there are."""
    if not isinstance(document, dict):
        return 0
    own = [n for key in _TOTALS if isinstance(n := document.get(key), int)]
    return max([*own, *map(_stated_total, document.values())], default=0)


def json_sheet(name: str, columns: Mapping[str, pa.Array], shapes: dict[str, str | None]) -> Sheet:
    values = list(columns.values())

    def read(positions: Sequence[int]) -> Iterator[Batch]:
        yield Batch([values[i] for i in positions], 1)

    # Like any comma-separated text, JSON has decimal points.
    return Sheet(name, tuple(map(clean, columns)), read, shapes, separator=",")


def parsed(file: File, options: ReadOptions, lines: bool = False) -> Any:
    """The whole file, or a list of its lines."""
    try:
        text = file.to_parse().decode(options.encoding or "utf-8").removeprefix("\ufeff")
    except UnicodeDecodeError:
        raise NotUtf8Error(file.name, "its bytes") from None
    if lines:
        return [json.loads(line) for line in text.split("\n") if line.strip()]
    return json.loads(text) if text.strip() else None


def flattened(record: Mapping[str, Any], prefix: str = "") -> dict[str, str]:
    """An object's members are named like location.latitude. A shape stays whole."""
    cells = {}
    for key, value in record.items():
        if isinstance(value, str):
            cells[prefix + key] = value
        elif _is_shape(value):
            cells[prefix + key] = json.dumps(value)
        elif isinstance(value, dict):
            cells |= flattened(value, f"{prefix}{key}.")
        else:
            cells[prefix + key] = clean(value)
    return cells


def text_columns(rows: Sequence[Mapping[str, str]]) -> dict[str, pa.Array]:
    """A record leaves out the members that it has no value for."""
    names = dict.fromkeys(name for row in rows for name in row)
    if len(names) * len(rows) > 100 * sum(map(len, rows)) + 10**6:
        raise ValueError("its records have few keys in common")
    return {name: pa.array([row.get(name, "") for row in rows], pa.string()) for name in names}


def _is_shape(value: Any) -> bool:
    return isinstance(value, dict) and "type" in value and "coordinates" in value


def _records(document: Any) -> list[dict[str, Any]]:
    match document:
        case {"meta": {"view": {"columns": list(columns)}}, "data": list(rows)} if all(
            isinstance(row, list) for row in rows
        ) and all(isinstance(column, dict) for column in columns):
            return [dict(_socrata_cells(columns, row)) for row in rows]
        case [list(header), *rows] if all(isinstance(row, list) for row in rows):
            return [dict(zip(map(clean, header), row, strict=False)) for row in rows]
        case list():
            return [record for record in document if isinstance(record, dict)]
        case dict():  # An API wraps its records, often beside a list of their fields.
            inner = (value for key, value in document.items() if key != "fields")
            return max(map(_records, inner), key=len, default=[])
    return []


def _socrata_cells(columns: list[dict[str, Any]], row: list[Any]) -> Iterator[tuple[str, Any]]:
    """Of an export in which each row is a list. Its first cells are the portal's own."""
    for column, cell in zip(columns, row, strict=False):
        if isinstance(cell, list) and "subColumnTypes" in column:
            cell = dict(zip(column["subColumnTypes"], cell, strict=False))
        if column.get("dataTypeName") != "meta_data":
            yield clean(column.get("name") or column.get("fieldName")), cell
