"""Excel and OpenDocument workbooks."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from functools import partial
from itertools import islice

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from eupas.model.errors import EupasError, suggest

from ..parsing.text import bare, clean, fold
from ..spec import ReadOptions
from .archive import check_held_whole
from .file import File
from .sheet import (
    HEAD_ROWS,
    Batch,
    Sheet,
    SheetMaker,
    Wanted,
    find_header,
    text_table,
    without_empty_rows,
)

_BATCH_ROWS = 20_000


def open_workbook(file: File, options: ReadOptions) -> list[SheetMaker]:
    if file.suffix != ".xls":
        check_held_whole(file)
    book = CalamineWorkbook.from_object(file.seekable())
    if options.sheet:
        names = [
            name for name in book.sheet_names if fnmatch(fold(clean(name)), fold(options.sheet))
        ]
        if not names:
            hint = suggest(options.sheet, book.sheet_names)
            raise EupasError(f"{file.name} has no sheet {options.sheet!r}. {hint}")
    else:
        shown = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
        names = [
            sheet.name for sheet in book.sheets_metadata if (sheet.typ, sheet.visible) == shown
        ]
    pages = [book.get_sheet_by_name(name, load_merged_cells=_has_merges(file)) for name in names]
    return [partial(_sheet, file, page, options) for page in pages if page.height]


def _sheet(file: File, page: CalamineSheet, options: ReadOptions, wanted: Wanted) -> Sheet:
    head = [[clean(cell) for cell in row] for row in islice(page.iter_rows(), HEAD_ROWS)]
    at, header, _ = (-1, options.columns, 0) if options.columns else find_header(head, wanted)
    merged = page.merged_cell_ranges if _has_merges(file) else []
    # A merged label holds for each of its rows, but a merged amount must be counted once.
    summed, left = set(map(bare, wanted.summed)), page.start[1] if page.start else 0
    spans = [
        (top, bottom, column - left)
        for (top, column), (bottom, _) in merged
        if at < top < bottom
        and 0 <= column - left < min(len(header), page.width)
        and bare(header[column - left]) not in summed
    ]

    def read(positions: Sequence[int]) -> Iterator[Batch]:
        rows, done = islice(_rows(page, spans), at + 1, None), 0
        while batch := list(islice(rows, _BATCH_ROWS)):
            done += len(batch)
            columns = without_empty_rows(text_table(batch, len(header)), positions)
            yield Batch(columns, done / (page.total_height + 1))

    filled = frozenset(column for _, _, column in spans)
    return Sheet(f"{file.name}[{page.name}]", header, read, first_row=at + 1, filled=filled)


def _has_merges(file: File) -> bool:
    """Calamine does not give the merged cells of an OpenDocument workbook."""
    return file.suffix != ".ods"


def _rows(page: CalamineSheet, spans: Sequence[tuple[int, int, int]]) -> Iterator[list[str]]:
    """As text. Each span is the top row, bottom row and column of a cell to repeat downwards."""
    starting, running = defaultdict(list), dict[int, tuple[int, str]]()
    for top, bottom, column in spans:
        starting[top].append((bottom, column))
    for number, cells in enumerate(page.iter_rows()):
        row = list(map(_text, cells))
        # A row that is merged all the way across only makes the one above it taller.
        for column, (bottom, text) in running.items() if any(row) else ():
            if number <= bottom:
                row[column] = text
        running |= {column: (bottom, row[column]) for bottom, column in starting.get(number, ())}
        yield row


def _text(cell: object) -> str:
    text = clean(cell)
    # The number 1.234 must not be taken for the text 1.234, which may mean 1234.
    return text + "0" if isinstance(cell, float) and text[-4:-3] == "." else text
