"""A text file as people save it gives the clean file's table, or a message with the cause."""

import csv
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from eupas.training.ingest.readers import delimited
from eupas.training.ingest.readers.file import File
from eupas.training.ingest.spec import ReadOptions
from tests.training.ingest.town import BY_POINT, lat, lines, lon, notes, parts, refused

HEADER = "kind,lon,lat,remark"
ROWS = [("café", lon(1), lat(1), "a"), ("bar", lon(2), lat(2), ""), ("bar", lon(2), lat(2), "c")]
ROWS += [("bar", "", "", "no place"), ("", "", "", "only a remark")]
CLEAN = lines(HEADER, ROWS)

SAVED_AS = {
    "clean": CLEAN,
    "semicolons and decimal commas": lines(HEADER, ROWS, ";").replace(".", ","),
    "tabs": lines(HEADER, ROWS, "\t"),
    "pipes": lines(HEADER, ROWS, "|"),
    "byte-order mark": "\ufeff" + CLEAN,
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "header in capitals": lines(HEADER.upper(), ROWS),
    "zero-width spaces": CLEAN.replace("bar", "\u200bbar", 1),
    "padding": CLEAN.replace(",", " \u00a0, "),
    "spaces before quotes": CLEAN.replace(",", ", ").replace("no place", '"no, place"'),
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n  \n"),
    "title": "Places, 2024\nExported by,the city\n\n" + CLEAN,
    "separator line": "sep=;\n" + lines(HEADER, ROWS, ";"),
    "separators after the data only": lines(HEADER, [(*row, "") for row in ROWS]),
    "short rows": CLEAN.replace(",\n", "\n"),
    "separate accents": CLEAN.replace("é", "e\u0301"),
    "typographic minus": CLEAN.replace("-", "\u2212"),
    "line break in a cell": CLEAN.replace("no place", '"no\nplace"'),
    "inches": CLEAN.replace("no place", '5" pipe'),
}


def assert_clean(city):
    assert parts(city, "pois") == (3, 2, 0)
    assert city.tables["pois"].categories == ("bar", "café")
    assert city.tables["pois"].counts[:2].tolist() == [[0, 1], [2, 0]]


@pytest.mark.parametrize("way", SAVED_AS)
def test_same_result(town, way):
    assert_clean(town.places(SAVED_AS[way]))


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_another_encoding_is_asked_for_and_then_read(town, encoding):
    with refused("not UTF-8.*`encoding"):
        town.places(CLEAN, encoding=encoding)
    assert_clean(town.places(CLEAN, f'{BY_POINT}\nencoding = "{encoding}"', encoding=encoding))


def test_a_stray_byte_in_an_unused_column_does_no_harm(town):
    assert_clean(town.places(CLEAN.encode().replace(b"no place", b"\xe9")))


def test_a_file_without_a_header(town):
    keys = f'{BY_POINT}\ncolumns = ["kind", "lon", "lat", "remark"]'
    assert_clean(town.places("\ufeff" + CLEAN.partition("\n")[2], keys))


def test_a_row_with_too_many_cells_is_counted_and_named(town):
    city = town.places(CLEAN + "bar, grill,1,2,3\n")
    assert parts(city, "pois") == (3, 3, 0)
    assert "more cells than the header, such as 'bar,grill" in notes(city, "pois")


@pytest.mark.parametrize("closed_later", [False, True])
def test_a_stray_quote_does_not_swallow_rows(town, closed_later):
    text = CLEAN.replace(",a\n", ',"a\n')
    with refused("quote that is not closed"):
        town.places(text.replace("no place", 'no"') if closed_later else text)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (HEADER, "no rows under the header"),
        ("kind,lon,lon,lat\n", "no column 'lon'. Did you mean 'lon .[12].'"),
        (CLEAN.replace("lon", "long"), "no column 'lon'. Did you mean 'long'"),
        (CLEAN.replace(".", ","), "more cells than the header"),
    ],
)
def test_refusals(town, content, message):
    with refused(message):
        town.places(content)


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    rows=st.lists(st.tuples(*[st.text('ab"\n;', max_size=5)] * 3), min_size=1, max_size=12),
    block=st.integers(8, 40),
    quoting=st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_blocks_never_cut_a_row(tmp_path, monkeypatch, rows, block, quoting):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", block)
    text = io.StringIO()
    csv.writer(text, quoting=quoting, lineterminator="\n").writerows([("x", "y", "z"), *rows])
    (path := tmp_path / "t.csv").write_text(text.getvalue())
    [make] = delimited.open_delimited(File(path), ReadOptions())
    sheet = make(lambda cell: cell in "xyz")
    columns = [[column.to_pylist() for column in batch.columns] for batch in sheet.read(range(3))]
    read = [row for batch in columns for row in zip(*batch, strict=True)]
    assert read == [row for row in rows if "".join(row).strip()]
