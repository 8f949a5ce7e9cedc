"""Sections that read the same rows share one pass, and answer as they would alone."""

from dataclasses import replace

import numpy as np
import pytest

from eupas.model.storage.city import save_city
from eupas.training.ingest.build import build_city
from eupas.training.ingest.config import load_spec
from eupas.training.ingest.readers import delimited
from eupas.training.ingest.sources import files
from eupas.training.ingest.spatial.places import Placer
from tests.training.ingest.town import BY_POINT, IDS, lat, lines, lon, per_region, refused, zipped

SECTIONS = {
    "tables.all": f'{BY_POINT}\ncategory = "kind"\nwhere.n = {{ to = 7 }}',
    "tables.wide": 'place = "area"\ncategories = ["n", "to"]\nwhere.kind = { not = "a" }',
    "targets.a": f'{BY_POINT}\nwhere.kind = ["a", "absent"]',
    "targets.b": f'{BY_POINT}\nwhere.kind = "b"\ncount = "n"',
    "targets.c": f'{BY_POINT}\nwhere.kind = "c"\ncovers = {[*range(1, 12)]}',
    "targets.late": 'place = "area"\nwhere.day = { from = 2020-01-10 }',
    "districts": 'place = "area"\nlabel = "kind"',
    "trips": 'origin = { lon = "lon", lat = "lat" }\ndestination = "to"\nwhere.n = { to = 5 }',
}


def crimes(seed):
    rng = np.random.default_rng(seed)
    rows = [
        [a, b, lon(a), lat(a), rng.choice([*"abc"]), rng.integers(9), f"2020-01-{a + b:02}"]
        for a, b in rng.integers(1, 15, (600, 2))
    ]
    for row in rng.choice(len(rows), 30):
        rows[row][rng.integers(7)] = rng.choice(["", "unknown"])
    return lines("area,to,lon,lat,kind,n,day", rows) + "1,2,3,4,5,6,7,8\n"


def build(town, sections, path=lambda title: "crimes.csv"):
    text = "".join(f'[{t}]\npath = "{path(t)}"\n{keys}\n' for t, keys in sections.items())
    regions = '[regions]\npath = "areas.geojson"\nid = "area"\n'
    return build_city(load_spec(town.write("city.toml", regions + text)))


@pytest.mark.parametrize("seed", range(3))
def test_one_pass_gives_what_separate_passes_give(town, monkeypatch, seed):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 5_000)
    for folder in (".", *SECTIONS):
        town.write(f"{folder}/crimes.csv", crimes(seed))
    shared = build(town, SECTIONS)
    separate = build(town, SECTIONS, lambda title: f"{title}/crimes.csv")
    assert shared.report == separate.report
    assert save_city(shared, town.folder / "one") == save_city(separate, town.folder / "many")


def test_the_file_is_opened_and_read_once_and_placed_once_for_each_place(town, monkeypatch):
    calls = []

    def logged(name, function):
        return lambda *arguments: calls.append(name) or function(*arguments)

    def reader(file, options):
        [make] = logged("open", delimited.open_delimited)(file, options)
        return [lambda wanted: replace(s := make(wanted), read=logged("read", s.read))]

    monkeypatch.setitem(files._READERS, ".csv", reader)
    monkeypatch.setattr(Placer, "__call__", logged("place", Placer.__call__))
    town.write("crimes.csv", crimes(0))
    build(town, SECTIONS)
    assert calls == ["open", "read", *["place"] * 3]


@pytest.mark.parametrize("position", [0, 1, 2])
@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('place = "aera"', "crimes.csv has no column 'aera'"),
        ('place = "area"\ncategory = "note"', "crimes.csv is not UTF-8.*'note'"),
        ('place = "area"\ncount = "n"', "Column 'n'.* holds -1"),
        ('place = "area"\nwhere.kind = "z"', "No row of crimes.csv was placed"),
        (f'{BY_POINT}\nwhere.kind = "swapped"', "Latitude and longitude .* are swapped"),
        ('place = { x = "x", y = "y", crs = 3857 }', "In crimes.csv, column 'x' has numbers like"),
    ],
)
def test_an_error_names_the_section_at_fault(town, keys, message, position):
    rows = [(1, lon(1), lat(1), "a", -1, "é", -9768000, 5125000)]
    rows += [(1, lat(1), lon(1), "swapped", 1, "", "1,234", 1)]
    town.write("crimes.csv", lines("area,lon,lat,kind,n,note,x,y", rows, ";"), "latin-1")
    sound = [f"{BY_POINT}\n", 'place = { x = "x", y = "y", crs = 3857 }\n']
    tables = [(f"tables.t{i}", place + 'where.kind = "a"') for i, place in enumerate(sound)]
    tables.insert(position, ("tables.faulty", keys))
    with refused(f"^faulty: {message}"):
        build(town, {**dict(tables), "trips": 'origin = "area"\ndestination = "area"'})


def test_sections_of_one_file_keep_their_own_members_and_headers(town):
    census = "GEO,B01\nGeography,People\n" + lines("1,10", [(i, i) for i in IDS[1:]])
    town.write("all.zip", zipped({"census.csv": census, "trips.csv": "from,to\n1,2\n"}))
    sections = {
        "tables.codes": 'place = "GEO"\ncount = "B01"',
        "tables.words": 'place = "Geography"\ncount = "People"',
        "trips": 'origin = "from"\ndestination = "to"',
    }
    city = build(town, sections, lambda title: "all.zip")
    assert per_region(city, "codes") == per_region(city, "words")
    assert [entry["rows"] for entry in city.report["inputs"].values()] == [1, 13, 12]
