"""CSV and its relatives, streamed in blocks of whole rows."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from eupas.model.errors import EupasError

from ..limits import MAX_ROW_CHARACTERS
from ..parsing.text import clean
from ..spec import ReadOptions
from .csv_module import csv
from .errors import NoTableError
from .file import File
from .sheet import (
    HEAD_ROWS,
    Batch,
    NotUtf8Error,
    Sheet,
    SheetMaker,
    Wanted,
    find_header,
    text_table,
    without_empty_rows,
)

BLOCK_CHARACTERS = 2**23
_HEAD_CHARACTERS = 2**20
_SEPARATORS = "\t;|,"


@dataclass(frozen=True)
class _Layout:
    separator: str
    header: tuple[str, ...]
    lines_above_data: int
    fit: tuple[int, float]
    """Wanted cells in the header, and the share of rows as wide as it or one cell wider."""

    @property
    def gap(self) -> re.Pattern[str]:
        """What parts two cells. In an address or in prose, a space follows the comma."""
        return re.compile(f"[{self.separator}](?! )")


def open_delimited(file: File, options: ReadOptions) -> list[SheetMaker]:
    # An archive may have many members, so a head is checked now and not kept.
    _head(file, options)
    return [partial(_sheet, file, options)]


def _head(file: File, options: ReadOptions) -> str:
    with file.open() as (stream, _):
        text = io.TextIOWrapper(stream, options.encoding or "utf-8", errors="replace")
        head = (text.read(_HEAD_CHARACTERS) + _rest_of_line(text, file)).removeprefix("\ufeff")
    if not head.strip():
        raise NoTableError(f"{file.name} is empty.")
    if re.match(r"(?i)\s*<(!doctype html|html)", head):
        raise EupasError(f"{file.name} is a web page, not a table. Download it again.")
    if head[:100].count("\0") > 10:
        raise NotUtf8Error(file.name, "its zero bytes, which UTF-16 has")
    return head


def _sheet(file: File, options: ReadOptions, wanted: Wanted) -> Sheet:
    head = _head(file, options)
    layouts = (_layout(head, separator, options, wanted) for separator in _SEPARATORS)
    layout = max(layouts, key=lambda layout: layout.fit)

    def read(positions: Sequence[int]) -> Iterator[Batch]:
        for block, share_read in _blocks(file, options, layout):
            table, malformed = _parse(block, layout, file)
            columns = without_empty_rows(table, positions)
            # Bytes that cannot be decoded do no harm in a column that is not used.
            if options.encoding is None and "\ufffd" in block:
                for position, column in zip(positions, columns, strict=True):
                    if pc.any(pc.match_substring(column, "\ufffd")).as_py():
                        raise NotUtf8Error(file.name, f"column {layout.header[position]!r}")
            yield Batch(columns, share_read, malformed)

    return Sheet(
        file.name,
        layout.header,
        read,
        separator=layout.separator,
        first_row=layout.lines_above_data,
        notes=(f"{file.name} ends in the middle of a row. Check that its download finished.",)
        * _is_cut_short(file, layout),
    )


def _is_cut_short(file: File, layout: _Layout) -> bool:
    """An archive has a checksum for this."""
    if file.member or file.gzipped:
        return False
    with file.path.open("rb") as stream:
        stream.seek(max(0, file.path.stat().st_size - 2**14))
        lines = stream.read().decode("latin-1").split("\n")[-2:]
    widths = [len(layout.gap.split(re.sub('"[^"]*"', "", line))) for line in lines]
    return 1 < widths[-1] < widths[0] == len(layout.header)


def _layout(head: str, separator: str, options: ReadOptions, wanted: Wanted) -> _Layout:
    reader = csv.reader(io.StringIO(head), delimiter=separator, skipinitialspace=True)
    rows, lines = [], []
    for row in islice(reader, HEAD_ROWS):
        # A cell too long for a name is cut, since cleaning polygons would take a while.
        rows.append([clean(cell[:500]) for cell in row])
        lines.append(reader.line_num)
    at, header, hits = (0, options.columns, 0) if options.columns else find_header(rows, wanted)
    even = sum(len(row) - len(header) in (0, 1) for row in rows) / len(rows)
    # Any separator that is absent reads a file as one even column.
    fit = hits, even if len(header) > 1 else 0.5
    return _Layout(separator, header, 0 if options.columns else lines[at], fit)


def _blocks(file: File, options: ReadOptions, layout: _Layout) -> Iterator[tuple[str, float]]:
    with file.open() as (stream, share_read):
        text = io.TextIOWrapper(stream, options.encoding or "utf-8", errors="replace")
        for _ in range(layout.lines_above_data):
            text.readline()
        while block := text.read(BLOCK_CHARACTERS):
            block += _rest_of_line(text, file)
            while _ends_in_quotes(block, layout.separator):
                more = text.read(BLOCK_CHARACTERS // 8) + _rest_of_line(text, file)
                if not more or len(block) > MAX_ROW_CHARACTERS:
                    raise _unclosed_quote(file, block[block.rindex('"') :])
                block += more
            yield block, share_read()


def _rest_of_line(text: io.TextIOWrapper, file: File) -> str:
    line = text.readline(MAX_ROW_CHARACTERS)
    if len(line) == MAX_ROW_CHARACTERS:
        raise EupasError(f"{file.name} has a line past the limit of {len(line):,} characters.")
    return line


def _ends_in_quotes(block: str, separator: str) -> bool:
    """A lone quote after ordinary text closes a cell or stands for inches, so count from there."""
    last = block.rfind('"')
    if last < 0:
        return False
    closed = re.compile(f'(?s).*[^"\n{separator}]"(?!")').match(block, 0, last + 1)
    return block.count('"', closed.end() if closed else 0) % 2 == 1


def _parse(block: str, layout: _Layout, file: File) -> tuple[pa.Table, list[str]]:
    """A block's rows as text, and the lines that have more cells than the header."""
    width, separator = len(layout.header), layout.separator
    names = [str(i) for i in range(width)]
    ragged: list[str] = []

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        footnote = row.actual_columns > width and not layout.gap.search(row.text)
        ragged.append('"' + row.text.replace('"', '""') + '"' if footnote else row.text)
        return "skip"

    quoted = '"' in block
    if quoted and ' "' in block and re.search(f'[{separator}] +"[^"{separator}\n]', block):
        # Arrow takes a quote after a space for text, and the csv module does not.
        table, ragged = text_table([], width), [block]
    else:
        data = (block + "\n").encode()
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(column_names=names, block_size=len(data), use_threads=False),
            pyarrow.csv.ParseOptions(
                delimiter=separator, newlines_in_values=quoted, invalid_row_handler=set_aside
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        )
    reader = csv.reader(io.StringIO("\n".join(ragged)), delimiter=separator, skipinitialspace=True)
    fitting, malformed = [], []
    for row in reader:
        if "".join(row[width:]).strip():
            malformed.append(separator.join(row))
        else:
            fitting.append(row)
    if fitting:
        table = pa.concat_tables([table, text_table(fitting, width)])
    if quoted:
        _check_no_rows_in_cells(table, malformed, layout, file)
    return table, malformed


def _check_no_rows_in_cells(
    table: pa.Table, malformed: list[str], layout: _Layout, file: File
) -> None:
    """A stray quote swallows every line up to the next quote, and nothing else would notice."""
    cells = list(malformed)
    for chunk in (chunk for column in table.columns for chunk in column.chunks):
        if len(chunk) and b"\n" in chunk.buffers()[2].to_pybytes():
            cells += chunk.filter(pc.match_substring(chunk, "\n")).to_pylist()
    for cell in cells:
        widths = {len(layout.gap.split(line)) for line in cell.split("\n")[1:-1]}
        if widths == {len(layout.header)} != {1}:
            raise _unclosed_quote(file, cell)


def _unclosed_quote(file: File, text: str) -> EupasError:
    return EupasError(f"{file.name} has a quote that is not closed, near {text[:60]!r}. Mend it.")
