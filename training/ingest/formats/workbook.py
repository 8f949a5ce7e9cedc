"""Excel and OpenDocument workbooks."""

import zipfile
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from model.errors import EupasError, suggest
from training.ingest.files import File, check_archive
from training.ingest.formats.sheet import (
    HEAD_ROWS,
    Batch,
    Sheet,
    Wanted,
    header_row,
    text_table,
    without_empty_rows,
)
from training.ingest.spec import Source
from training.ingest.text import clean, fold


def open_workbook(file: File, source: Source, wanted: Wanted) -> list[Sheet]:
    if file.suffix != ".xls":
        with zipfile.ZipFile(file.seekable()) as archive:
            check_archive(file.name, archive, whole=True)
    book = CalamineWorkbook.from_object(file.seekable())
    if source.sheet:
        names = [
            name for name in book.sheet_names if fnmatch(fold(clean(name)), fold(source.sheet))
        ]
        if not names:
            hint = suggest(source.sheet, book.sheet_names)
            raise EupasError(f"{file.name} has no sheet {source.sheet!r}. {hint}")
    else:
        shown = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
        names = [
            sheet.name for sheet in book.sheets_metadata if (sheet.typ, sheet.visible) == shown
        ]
    sheets = []
    for name in names:
        if rows := book.get_sheet_by_name(name, load_merged_cells=False).to_python():
            sheets.append(_sheet(f"{file.name}[{name}]", rows, source, wanted))
    return sheets


def _sheet(name: str, rows: Sequence[Sequence[object]], source: Source, wanted: Wanted) -> Sheet:
    head = [[clean(cell) for cell in row] for row in rows[:HEAD_ROWS]]
    at = -1 if source.columns else header_row(head, wanted)[0]
    header = source.columns or tuple(head[at])

    def read(positions: Sequence[int]) -> Iterator[Batch]:
        table = text_table([[_text(cell) for cell in row] for row in rows[at + 1 :]], len(header))
        yield Batch(without_empty_rows(table, positions), 1.0)

    return Sheet(name, header, read)


def _text(cell: object) -> str:
    text = clean(cell)
    # The number 1.234 must not be taken for the text 1.234, which may mean 1234.
    return text + "0" if isinstance(cell, float) and text[-4:-3] == "." else text
