"""GeoJSON and its relatives. GDAL reads the shapes, and is kept from changing the values."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import pyarrow as pa

from ..parsing.text import clean
from ..spec import ReadOptions
from .file import File, Scratch
from .layers import for_gdal, layers
from .records import flattened, json_sheet, open_records, page_note, parsed, text_columns
from .sheet import GEOMETRY, Batch, Sheet, SheetMaker, Wanted, with_fixed_header

_END_BYTES = 2**20
_AS_WRITTEN = {
    "DATE_AS_STRING": "YES",
    "FLATTEN_NESTED_ATTRIBUTES": "YES",
    "NESTED_ATTRIBUTE_SEPARATOR": ".",
}
_TOPOLOGY = re.compile(r'"type"\s*:\s*"Topology"|"arcs"\s*:\s*\[')
_LAYER = re.compile(
    r'"features"\s*:|"type"\s*:\s*"(Feature|GeometryCollection)'
    r'|^\W*("type"\s*:\s*"(Multi)?Polygon"|"coordinates"|"geometries")'
)
_SEQUENCE = re.compile(r"\}\s*\n\s*\x1e?\{")


def open_json(file: File, options: ReadOptions) -> list[SheetMaker]:
    """All these formats are saved as .json, so the text says which one this is."""
    head, tail = _ends(file, options.encoding or "utf-8")
    if head.startswith("["):
        return open_records(file, options)
    if _TOPOLOGY.search(head):
        return list(map(with_fixed_header, _topology(file, options)))
    if not _LAYER.search(head + tail):
        return open_records(file, options, lines=bool(_SEQUENCE.search(head)))
    if file.suffix in (".geojsonl", ".geojsons") or _SEQUENCE.search(head):
        file = _as_collection(file)
    path = file.unpacked().decode(options.encoding).encode() if options.encoding else for_gdal(file)
    notes = tuple(_page_notes(file.name, head + tail))
    sheets = layers(file, path, options, **_AS_WRITTEN)
    return [_with_ids(replace(sheet, notes=notes), file, options) for sheet in sheets]


def _ends(file: File, encoding: str) -> tuple[str, str]:
    head = tail = b""
    for block in file.blocks():
        head, tail = head or block[:_END_BYTES], (tail + block[-_END_BYTES:])[-_END_BYTES:]
    start, end = (part.decode(encoding, "replace") for part in (head, tail))
    return start.lstrip("\ufeff \t\r\n"), end


def _page_notes(name: str, ends: str) -> Iterator[str]:
    """ArcGIS and WFS servers answer with one page, and say so only in the file."""
    counts = dict(re.findall(r'"(numberMatched|numberReturned)"\s*:\s*(\d{1,18})', ends))
    if re.search(r'"exceededTransferLimit"\s*:\s*true', ends):
        yield page_note(name, "a longer answer (exceededTransferLimit)")
    elif len(counts) == 2 and (total := int(counts["numberMatched"])) > int(
        counts["numberReturned"]
    ):
        yield page_note(name, f"an answer of {total:,} rows (numberMatched)")


def _as_collection(file: File) -> File:
    """GDAL's reader of sequences has none of the options of its reader of collections."""
    scratch, separator = Scratch(), b""
    path = scratch.path / "features.geojson"
    with file.open() as (stream, _), path.open("wb") as copy:
        copy.write(b'{"type": "FeatureCollection", "features": [')
        for line in stream:
            line = line.removeprefix(b"\xef\xbb\xbf").lstrip(b"\x1e")
            if line.startswith(b"{"):
                line, separator = separator + line, b","
            copy.write(line)
        copy.write(b"]}")
    return File(path, None, file.name, scratch)


def _with_ids(sheet: Sheet, file: File, options: ReadOptions) -> SheetMaker:
    """GDAL takes a feature's whole-number id for its row number, and changes any that repeat."""

    def only_ids(members: dict[str, Any]) -> Any:
        if members.get("type") == "Feature":
            return clean(members.get("id"))
        return members.get("features")

    @cache
    def ids() -> pa.Array:
        text = file.unpacked().decode(options.encoding or "utf-8-sig", "replace")
        try:
            found = json.loads(text, object_hook=only_ids, strict=False)
        except ValueError:  # GDAL forgives more, such as a trailing comma.
            found = []
        listed = found if isinstance(found, list) else [found]
        return pa.array([id_ for id_ in listed if isinstance(id_, str)], pa.string())

    def read(positions: Sequence[int]) -> Iterator[Batch]:
        stored, done = [i for i in positions if i < len(sheet.columns)] or [0], 0
        for batch in sheet.read(stored):
            columns, rows = dict(zip(stored, batch.columns, strict=True)), len(batch.columns[0])
            columns[len(sheet.columns)], done = ids()[done : done + rows], done + rows
            if done > len(ids()):
                raise ValueError('some of its features lack "type": "Feature"')
            yield replace(batch, columns=[columns[i] for i in positions])

    def make(wanted: Wanted) -> Sheet:
        # It takes another pass over the file, which only `eupas init` needs without asking.
        small = not wanted.names and file.path.stat().st_size < 50 * 10**6
        if "id" in sheet.columns or not (wanted("id") or small) or not any(ids().to_pylist()):
            return sheet
        if sheet.has("id") and "id" not in wanted.names:
            return sheet
        return replace(sheet, columns=(*sheet.columns, "id"), read=read)

    return make


def _topology(file: File, options: ReadOptions) -> list[Sheet]:
    """GDAL's reader of TopoJSON would retype the properties, so it sees only row numbers."""
    topology, records = parsed(file, options), list[tuple[str, dict[str, str]]]()

    def numbered(node: Any, layer: str) -> Any:
        if not isinstance(node, dict):
            return node
        if isinstance(parts := node.get("geometries"), list):
            return {**node, "geometries": [numbered(part, layer) for part in parts]}
        own = {"id": node.pop("id")} if "id" in node else {}
        given = node.get("properties")
        records.append((layer, flattened(own | (given if isinstance(given, dict) else {}))))
        return {**node, "properties": {"row": len(records) - 1}}

    if isinstance(objects := topology.get("objects"), dict):
        topology["objects"] = {name: numbered(node, name) for name, node in objects.items()}

    def joined(sheet: Sheet) -> Sheet:
        batches = (batch.to_pydict() for batch, _ in sheet.batches(["row", GEOMETRY]))
        shapes = {row: shape for b in batches for row, shape in zip(*b.values(), strict=True)}
        # GDAL passes over a row that has no shape.
        own = {records[row][0] for row in shapes}
        rows = [row for row, (layer, _) in enumerate(records) if layer in own]
        columns = text_columns([records[row][1] for row in rows])
        columns[GEOMETRY] = pa.array(map(shapes.get, rows), pa.binary())
        return replace(json_sheet(sheet.name, columns, sheet.shapes), part=sheet.part)

    sheets = layers(file, json.dumps(topology).encode(), options)
    return [joined(sheet) for sheet in sheets if sheet.has("row")]
