import openpyxl
import pytest

from tests.training.ingest.town import IDS, lines, per_region, refused

KEYS = 'place = "area"\ncount = "n"'


@pytest.mark.parametrize(("top", "left"), [(1, 1), (4, 3)])
def test_a_merged_label_holds_for_each_row_and_a_merged_amount_once(town, top, left):
    book = openpyxl.Workbook()
    rows = [
        ("area", "kind", "n"),
        (1, "bar", 1),
        (None, "gym", 2),
        (2, "bar", 4),
        (None, "gym", None),
    ]
    for i, row in enumerate([*rows, (None, "bar", 8)]):
        for j, cell in enumerate(row):
            book.active.cell(top + i, left + j, cell)
    for row, column in ((top + 1, left), (top + 3, left), (top + 3, left + 2)):
        book.active.merge_cells(None, row, column, row + 1, column)
    book.save(town.folder / "p.xlsx")
    assert per_region(town.places(None, KEYS, "p.xlsx")) == {"1": 3, "2": 4}


def test_merged_cells_that_were_saved_as_text_are_asked_about(town):
    text = lines("area,kind,n", [(area, "bar", 1) for i in IDS for area in (i, "", "")])
    with refused("'area' of p.csv, each value is named once.*merged"):
        town.places(text, KEYS)
    assert sum(per_region(town.places(text, KEYS + '\nwhere.area = { not = "" }')).values()) == 12
