"""Excel and OpenDocument workbooks."""

import zipfile
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from functools import partial
from itertools import islice

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from eupas.model.errors import EupasError, suggest

from ..parsing.text import clean, fold
from ..spec import ReadOptions
from .file import File, check_archive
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
        with zipfile.ZipFile(file.seekable()) as archive:
            check_archive(file.name, archive, whole=True)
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
    pages = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    return [partial(_sheet, file, page, options) for page in pages if page.height]


def _sheet(file: File, page: CalamineSheet, options: ReadOptions, wanted: Wanted) -> Sheet:
    head = [[clean(cell) for cell in row] for row in islice(page.iter_rows(), HEAD_ROWS)]
    at, header, _ = (-1, options.columns, 0) if options.columns else find_header(head, wanted)

    def read(positions: Sequence[int]) -> Iterator[Batch]:
        rows, done = islice(page.iter_rows(), at + 1, None), 0
        while batch := [[_text(cell) for cell in row] for row in islice(rows, _BATCH_ROWS)]:
            done += len(batch)
            columns = without_empty_rows(text_table(batch, len(header)), positions)
            yield Batch(columns, done / (page.total_height + 1))

    return Sheet(f"{file.name}[{page.name}]", header, read, first_row=at + 1)


def _text(cell: object) -> str:
    text = clean(cell)
    # The number 1.234 must not be taken for the text 1.234, which may mean 1234.
    return text + "0" if isinstance(cell, float) and text[-4:-3] == "." else text
