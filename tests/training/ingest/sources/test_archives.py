"""Archives whose members nest, differ or cannot be read."""

import gc
import struct
import tempfile
import zipfile
import zlib

import pytest

from eupas.training.ingest.readers import archive
from tests.training.ingest.town import BY_POINT, lat, lines, lon, notes, per_region, refused, zipped


def month(region, extra="id"):
    return lines(f"kind,lon,lat,{extra}", [("bar", lon(region), lat(region), extra)])


YEAR = zipped(
    {
        "2022/01.zip": zipped({"01.csv": month(1), "__MACOSX/._01.csv": "\0"}),
        "2022/02.zip": zipped({"inner.zip": zipped({"02.csv": month(2)})}),
        "2022\\03.csv": month(3),
    }
)


def test_zips_inside_zips(town, monkeypatch, tmp_path_factory):
    monkeypatch.setattr(tempfile, "tempdir", str(scratch := tmp_path_factory.mktemp("scratch")))
    city = town.places(YEAR, name="p.zip")
    assert per_region(city) == {"1": 1, "2": 1, "3": 1}
    assert "p.zip/2022/02.zip/inner.zip/02.csv" in city.report["inputs"]["pois"]["files"]
    for member in ("02.zip", "2022/02.zip", "02.csv", "*2.csv"):
        keys = f'{BY_POINT}\nmember = "{member}"'
        assert per_region(town.places(None, keys, "p.zip")) == {"2": 1}
    gc.collect()
    assert not list(scratch.iterdir())


@pytest.mark.parametrize(
    ("limit", "value", "words"),
    [("MAX_NESTING", 2, "2 levels"), ("MAX_MEMBERS", 5, "5 files"), ("MAX_INNER_BYTES", 9, ".*GB")],
)
def test_nesting_is_limited(town, monkeypatch, limit, value, words):
    monkeypatch.setattr(archive, limit, value)
    with refused(f"p.zip holds more than the limit of {words}.*Unpack it"):
        town.places(YEAR, name="p.zip")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("feb.csv", ""),
        ("rest.csv", month(2).encode("utf-16")),
        ("feb.csv", "<!DOCTYPE html><title>404</title>"),
        ("feb.xlsx", "damaged"),
        ("feb.7z", "packed"),
        ("feb.zip", "damaged"),
    ],
    ids=lambda value: repr(value[:8]),
)
def test_a_month_that_cannot_be_read_stops_the_build(town, name, content):
    with refused(f"p.zip/{name}"):
        town.places(zipped({"jan.csv": month(1), name: content}), name="p.zip")
    assert per_region(town.places(None, f'{BY_POINT}\nmember = "jan.csv"', "p.zip")) == {"1": 1}


def test_an_unfinished_download_in_a_glob_stops_the_build(town):
    town.write("m/01.csv", month(1))
    town.write("m/02.csv.crdownload", month(2))
    with refused("02.csv.crdownload. Its download did not finish"):
        town.places(None, name="m/*")


def test_a_member_packed_with_deflate64(town):
    # A block that is not compressed is the same in both methods.
    with zipfile.ZipFile(town.folder / "p.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=0) as z:
        z.writestr("p.csv", month(2))
    data = bytearray((town.folder / "p.zip").read_bytes())
    for start in (8, data.index(b"PK\1\2") + 10):
        struct.pack_into("<H", data, start, 9)
    assert per_region(town.places(bytes(data), name="p.zip")) == {"2": 1}
    crc = struct.pack("<I", zlib.crc32(month(2).encode()))
    with refused("Cannot read p.zip/p.csv"):
        town.places(bytes(data).replace(crc, bytes(4)), name="p.zip")


def test_unrelated_tables_are_not_added_up(town):
    members = {
        f"2023-0{m}/2023-0{m}-{force}-{table}.csv": month(region, extra)
        for m in (1, 2)
        for force, region in (("north", m), ("south", m + 2))
        for table, extra in (("outcomes", "outcome"), ("street", "id,crime"))
    }
    with refused(r"fit: \*-outcomes.csv, \*-street.csv. Choose with `member`"):
        town.places(zipped(members), name="p.zip")
    assert per_region(town.guessed("p.zip")) == dict.fromkeys("1234", 1)


def test_only_the_stops_of_a_feed_count_unless_others_are_asked_for(town):
    rows = [(i, "bar", lon(i), lat(i), kind) for i, kind in enumerate(["", 0, 1, 2, 3, 4], 1)]
    feed = zipped({"stops.txt": lines("stop_id,kind,stop_lon,stop_lat,location_type", rows)})
    place = 'place = { lon = "stop_lon", lat = "stop_lat" }'
    city = town.places(feed, place, "p.zip")
    assert per_region(city) == per_region(town.guessed("p.zip")) == {"1": 1, "2": 1}
    assert city.report["inputs"]["pois"]["filtered"] == 4
    assert "Left out 4 stations" in notes(city, "pois")
    assert per_region(town.places(feed, f"{place}\nwhere.location_type = 1", "p.zip")) == {"3": 1}
