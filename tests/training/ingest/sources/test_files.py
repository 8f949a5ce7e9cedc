"""Formats, archives and globs."""

import gzip
import io
import json

import geopandas
import pandas
import pyogrio
import pytest

from eupas.training.ingest import limits
from tests.training.ingest.town import (
    BY_POINT,
    IDS,
    geojson,
    lat,
    lines,
    lon,
    notes,
    parts,
    per_region,
    refused,
    square,
    zipped,
)

FRAME = pandas.DataFrame(
    [("bar", lon(i), lat(i)) for i in (1, 7, 7)], columns=["kind", "lon", "lat"]
)
CSV = FRAME.to_csv(index=False)
EXPECTED = {"1": 1, "7": 2}


def workbook(**sheets):
    data = io.BytesIO()
    with pandas.ExcelWriter(data, engine="openpyxl") as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False, startrow=2, startcol=1)
    return data.getvalue()


def save_layer(town, frame, name):
    path = town.folder / name
    if name == "geoarrow.parquet":
        frame.to_parquet(path, geometry_encoding="geoarrow")
    elif name.endswith(".parquet"):
        frame.to_parquet(path)
    elif name.endswith(".zip"):
        save_layer(town, frame, "part.shp")
        members = {f"in a folder/{p.name}": p.read_bytes() for p in town.folder.glob("part.*")}
        town.write(name, zipped({**members, "metadata.json": "{}"}))
    elif name.endswith(".gz"):
        town.write(name, gzip.compress(frame.to_json().encode()))
    else:
        plain = path.with_stem("plain") if "#" in name else path
        frame.to_file(plain)
        plain.rename(path)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("p.CSV", CSV),
        ("p.tsv.gz", gzip.compress(CSV.replace(",", "\t").encode())),
        ("p.parquet", FRAME.astype({"kind": "category"}).to_parquet()),
        ("p.xlsx", workbook(notes=pandas.DataFrame({"About": ["Places"]}), data=FRAME)),
        (
            "p.zip",
            zipped(
                {
                    "README.txt": "Hello",
                    "__MACOSX/._p.csv": "\0",
                    "s.csv": "id,lat\n",
                    "d/p.csv": CSV,
                }
            ),
        ),
        ("bytes.parquet", FRAME.assign(kind=b"bar").to_parquet()),
        ("q.zip", zipped({"p.parquet": FRAME.to_parquet()})),
        ("[2024] it's; DROP TABLE --.csv", CSV),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_tables(town, name, content):
    assert per_region(town.places(content, name=name)) == EXPECTED


LAYERS = [
    "a.geojson",
    "a.geojson.gz",
    "a.geojsonl",
    "a.shp",
    "a.zip",
    "a.gpkg",
    "a.fgb",
    "a.parquet",
    "geoarrow.parquet",
    "hey! #1?.gpkg",
]


@pytest.mark.parametrize("name", LAYERS)
def test_layers_in_any_crs(town, name):
    points = geopandas.points_from_xy(FRAME.lon, FRAME.lat, crs=4326)
    save_layer(town, geopandas.GeoDataFrame(FRAME[["kind"]], geometry=points).to_crs(3435), name)
    assert per_region(town.places(None, "", name)) == EXPECTED

    areas = geopandas.GeoDataFrame({"area": IDS}, geometry=[square(i) for i in IDS], crs=4326)
    (town.folder / name).unlink()
    save_layer(town, areas.to_crs(32616), name)
    assert per_region(town.places(CSV, regions=f'path = "{name}"\nid = "area"')) == EXPECTED


def test_an_opendocument_workbook(town):
    pyogrio.write_dataframe(FRAME, town.folder / "p.ods")
    assert per_region(town.places(None, name="p.ods")) == EXPECTED


def test_nested_parquet_columns(town):
    nested = FRAME.assign(
        kind=[["food", "bar"]] * 3, at=[{"x": x, "y": y} for _, x, y in FRAME.values]
    )
    city = town.places(nested.to_parquet(), 'place = { lon = "at.x", lat = "at.y" }', "p.parquet")
    assert (per_region(city), city.tables["pois"].categories) == (EXPECTED, ("food, bar",))


def test_ids_on_geojson_features(town):
    layer = json.loads(geojson([({}, square(i)) for i in IDS]))
    town.write("a.json", json.dumps(layer))
    with refused("no column 'id'"):
        town.build(regions='path = "a.json"\nid = "id"')
    layer["features"] = [{**feature, "id": i} for i, feature in enumerate(layer["features"], 1)]
    town.write("a.json", json.dumps(layer))
    assert per_region(town.places(CSV, regions='path = "a.json"\nid = "id"')) == EXPECTED


def test_geojson_in_latin_1(town):
    layer = geojson([({"kind": "cafX"}, square(1).centroid)]).replace("X", "é")
    with refused("not UTF-8"):
        town.places(layer, "", "p.geojson", "latin-1")
    city = town.places(None, 'encoding = "latin-1"', "p.geojson")
    assert city.tables["pois"].categories == ("café",)


def test_a_layer_keeps_its_local_dates(town):
    times = ["2023-12-31T23:00:00-06:00", "2024-01-01T00:30:00+01:00"]
    layer = geojson(
        [({"kind": "bar", "at": t}, square(i).centroid) for i, t in enumerate(times, 1)]
    )
    assert per_region(town.places(layer, "where.at = 2023-12-31", "p.geojson")) == {"1": 1}


def test_monthly_files_may_differ_in_format_and_header(town):
    town.write("months/01.csv", CSV)
    town.write("months/02.csv", lines("LAT,Lon,Kind", [(lat(7), lon(7), "bar")], ";"))
    town.write("months/03.zip", zipped({"a.csv": CSV, "b.csv": CSV}))
    town.write("months/about.pdf", "%PDF")
    city = town.places(None, name="months/*")
    assert per_region(city) == {"1": 3, "7": 7}
    assert city.report["inputs"]["pois"]["files"] == [
        "01.csv",
        "02.csv",
        "03.zip/a.csv",
        "03.zip/b.csv",
    ]


def test_one_table_in_two_formats_is_not_counted_twice(town):
    archive = zipped({"p.csv": CSV, "p.xlsx": workbook(data=FRAME)})
    with refused("Several parts of p.zip fit: p.csv, p.xlsx. Choose with `member`"):
        town.places(archive, name="p.zip")
    assert per_region(town.places(archive, f'{BY_POINT}\nmember = "*.xlsx"', "p.zip")) == EXPECTED


@pytest.mark.parametrize("twin", ["01.zip", "01.csv.gz", "01.CSV.zip", "01.parquet"])
def test_a_download_beside_its_unpacked_copy_is_not_counted_twice(town, twin):
    town.write("months/01.csv", CSV)
    town.write(f"months/{twin}", "")
    with refused("one file in two forms"):
        town.places(None, name="months/*")


def test_a_month_with_other_headers_is_refused_until_they_are_renamed(town):
    old = CSV.replace("lon,lat", "Station Longitude,Station Latitude")
    archive = zipped({"202101.csv": old, "202102.csv": CSV})
    with refused("202101.csv has no column 'lon'.*`rename`"):
        town.places(archive, name="p.zip")
    rename = 'rename = { "station longitude" = "lon", "station latitude" = "lat" }'
    assert per_region(town.places(archive, f"{BY_POINT}\n{rename}", "p.zip")) == {"1": 2, "7": 4}


def test_the_first_sheet_is_read_and_the_others_named(town):
    book = workbook(all=FRAME, first=FRAME[:1])
    assert "Not read: p.xlsx[first]" in notes(town.places(book, name="p.xlsx"), "pois")
    assert parts(town.places(book, f'{BY_POINT}\nsheet = "First"', "p.xlsx"), "pois") == (1, 0, 0)
    assert parts(town.places(book, f'{BY_POINT}\nsheet = "*"', "p.xlsx"), "pois") == (4, 0, 0)


def test_a_package_with_two_fitting_layers_asks_which(town):
    areas = geopandas.read_file(town.folder / "areas.geojson")
    areas.to_file(town.folder / "a.gpkg", layer="old")
    areas[:11].to_file(town.folder / "a.gpkg", layer="new")
    with refused("old, new. Choose with `layer`"):
        town.build(regions='path = "a.gpkg"\nid = "area"')
    assert len(town.build(regions='path = "a.gpkg"\nid = "area"\nlayer = "new"')) == 11


@pytest.mark.parametrize("name", ["p.zip", "p.csv.gz", "p.parquet", "p.xlsx", "p.xls", "p.gpkg"])
def test_a_damaged_file_is_named(town, name):
    with refused(f"Cannot read {name}"):
        town.places(gzip.compress(CSV.encode())[:-12], name=name)


@pytest.mark.parametrize(
    ("name", "message"),
    [("poi.csv", "Did you mean 'pois.csv'"), ("x/*.csv", "No file matches"), (".", "is a folder")],
)
def test_a_wrong_path(town, name, message):
    with refused(message):
        town.places(None, name=name)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("p.zip", zipped({"p.csv": CSV * 100})),
        ("p.csv.gz", gzip.compress(CSV.encode() * 100)),
        ("p.xlsx", workbook(data=FRAME)),
    ],
    ids=["zip", "gzip", "workbook"],
)
def test_the_unpacked_size_is_limited(town, monkeypatch, name, content):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1000)
    monkeypatch.setattr(limits, "MAX_UNPACKED_WHOLE_BYTES", 1000)
    with refused("unpacks to more than the limit"):
        town.places(content, name=name)


def test_an_archive_that_shrank_unlike_any_data_is_refused(town, monkeypatch):
    monkeypatch.setattr(limits, "ANY_RATIO_BYTES", 1000)
    with refused("unpacks to more than the limit"):
        town.places(zipped({"p.csv": "0" * 10**6}), name="p.zip")
