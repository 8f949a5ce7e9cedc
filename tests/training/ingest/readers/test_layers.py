"""Layers and JSON, with their values as they were written."""

import json
import sqlite3
import struct
from contextlib import closing
from datetime import UTC, datetime

import geopandas
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pyogrio.raw
import pyproj
import pytest
import shapely

from eupas.training.ingest.readers import gdal
from tests.training.ingest.town import (
    BY_POINT,
    IDS,
    SIDE,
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

AT = (1, 7, 7)
EXPECTED = {"1": 1, "7": 2}
CSV = lines("kind,lon,lat", [("bar", lon(i), lat(i)) for i in AT])
POINTS = geopandas.GeoDataFrame(
    {"kind": ["bar"] * 3}, geometry=[square(i).centroid for i in AT], crs=4326
)


def kml(*folders):
    def placemark(i):
        ring = " ".join(f"{x},{y},0" for x, y in square(i).exterior.coords)
        return (
            f'<Placemark><name>W{i}</name><ExtendedData><Data name="area"><value>{i}</value></Data>'
            "</ExtendedData><Polygon><outerBoundaryIs><LinearRing><coordinates>"
            f"{ring}</coordinates></LinearRing></outerBoundaryIs></Polygon></Placemark>"
        )

    body = "".join(f"<Folder><name>F</name>{''.join(map(placemark, f))}</Folder>" for f in folders)
    return f'<kml xmlns="http://www.opengis.net/kml/2.2"><Document>{body}</Document></kml>'


def topology(features):
    geometries = [
        {"type": "Point", "coordinates": [*shape.coords[0]], "properties": properties}
        for properties, shape in features
    ]
    objects = {"p": {"type": "GeometryCollection", "geometries": geometries}}
    return json.dumps({"type": "Topology", "objects": objects, "arcs": []})


def sequence(features):
    return "\n".join(map(json.dumps, json.loads(geojson(features))["features"])) + "\n"


WARDS = {
    "type": "Topology",
    "arcs": [[*square(i).exterior.coords] for i in IDS],
    "objects": {
        "wards": {
            "type": "GeometryCollection",
            "geometries": [
                {"type": "Polygon", "arcs": [[i - 1]], "properties": {"area": i}} for i in IDS
            ],
        }
    },
}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.kml", kml(IDS)),
        ("folders.kml", kml(IDS[:5], (), IDS[5:])),
        ("a.kmz", zipped({"doc.kml": kml(IDS)})),
        ("kmz.zip", zipped({"a.kmz": zipped({"doc.kml": kml(IDS)})})),
        ("a.topojson", json.dumps(WARDS)),
        ("topology.json", json.dumps(WARDS)),
        ("a.json", json.dumps([{"area": i, "the_geom": square(i).__geo_interface__} for i in IDS])),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_regions(town, name, content):
    town.write(name, content)
    city = town.places(CSV, regions=f'path = "{name}"\nid = "area"')
    assert (len(city), per_region(city)) == (12, EXPECTED)


@pytest.mark.parametrize("inside", [None, "p.gdb/", "export\\p.gdb\\", ""])
def test_a_geodatabase_as_a_folder_or_zipped(town, inside):
    POINTS.to_crs(3435).to_file(town.folder / "p.gdb", driver="OpenFileGDB")
    if inside is None:
        assert per_region(town.places(None, "", "p.gdb")) == EXPECTED
    else:
        archive = zipped({inside + p.name: p.read_bytes() for p in town.folder.glob("p.gdb/*")})
        assert per_region(town.places(archive, "", "p.zip")) == EXPECTED


def test_init_reads_a_folder_for_each_region_and_overture_places(town):
    town.write("a.kml", kml(*([i] for i in IDS)))
    kinds = [{"primary": ["bar", "gym"][i % 2], "alternate": [f"x{i}"]} for i in IDS]
    town.write("p.geojson", geojson([({"categories": k}, square(1).centroid) for k in kinds]))
    city = town.guessed("p.geojson", "a.kml")
    assert (city.ids, city.tables["pois"].categories) == (tuple(map(str, IDS)), ("bar", "gym"))


def test_init_finds_the_crs_of_shapes_that_declare_none(town):
    projected = POINTS.to_crs(3435)
    town.write("p.geojson", geojson([({"kind": "bar"}, shape) for shape in projected.geometry]))
    town.write("p.csv", projected.to_csv(index=False))
    assert per_region(town.guessed("p.geojson")) == per_region(town.guessed("p.csv")) == EXPECTED


def test_a_row_of_topojson_with_no_shape_is_missing(town):
    layer = json.loads(topology([({"kind": kind}, square(1).centroid) for kind in "ab"]))
    layer["objects"]["p"]["geometries"][0] = {"type": None, "properties": {"kind": "a"}}
    city = town.places(json.dumps(layer), "", "p.topojson")
    assert (city.tables["pois"].categories, parts(city, "pois")) == (("b",), (1, 1, 0))


RECORDS = [{"kind": "bar", "lon": str(lon(i)), "lat": lat(i)} for i in AT]
NESTED = 'place = { lon = "at.longitude", lat = "at.latitude" }'
VIEW = [
    {"name": "id", "dataTypeName": "meta_data"},
    {"name": "Kind"},
    {"name": "At", "subColumnTypes": ["human_address", "latitude", "longitude"]},
]


@pytest.mark.parametrize(
    ("document", "place"),
    [
        ([{"kind": "bar"}, *RECORDS], BY_POINT),
        ("\n".join(map(json.dumps, RECORDS)), BY_POINT),
        ({"result": {"fields": [{"id": c} for c in "abcd"], "records": RECORDS}}, BY_POINT),
        ([["kind", "lon", "lat"], *([*r.values()] for r in RECORDS)], BY_POINT),
        ([{"kind": "bar", "at": {"latitude": lat(i), "longitude": lon(i)}} for i in AT], NESTED),
        ([{"kind": "bar", "at": square(i).centroid.__geo_interface__} for i in AT], ""),
        (
            {
                "meta": {"view": {"columns": VIEW}},
                "data": [["row-1", "bar", [None, lat(i), lon(i)]] for i in AT],
            },
            NESTED,
        ),
        (
            {
                "geometryType": "esriGeometryPoint",
                "fields": [{"name": "kind", "type": "esriFieldTypeString"}],
                "features": [
                    {"attributes": {"kind": "bar"}, "geometry": {"x": lon(i), "y": lat(i)}}
                    for i in AT
                ],
            },
            "",
        ),
    ],
    ids=["socrata", "lines", "ckan", "census", "location", "point", "export", "arcgis"],
)
def test_the_json_of_portals(town, document, place):
    text = document if isinstance(document, str) else json.dumps(document, indent=1)
    assert per_region(town.places(text, place, "p.json")) == EXPECTED


@pytest.mark.parametrize(
    ("name", "write"), [("p.geojson", geojson), ("p.geojsonl", sequence), ("p.json", topology)]
)
def test_values_stay_as_written(town, name, write):
    kinds = ["01-03-23", "02-03-23", "2023/03/04"]
    features = [
        ({"kind": kind, "Kind": 0, "of": {"sort": "bar"}, "n": n}, square(1).centroid)
        for kind, n in zip(kinds, [1, "2", 4.5], strict=True)
    ]
    city = town.places(write(features), 'where."of.sort" = "bar"\ncount = "n"', name)
    table = city.tables["pois"]
    assert (list(table.categories), table.counts[0].tolist()) == (kinds, [1, 2, 4.5])


@pytest.mark.parametrize("own", [True, False], ids=["feature", "property"])
@pytest.mark.parametrize("name", ["a.geojson", "a.geojsonl"])
def test_an_id_may_repeat_and_start_from_zero(town, own, name):
    ids = [0, 0, *range(1, 11)]
    layer = json.loads(geojson([({}, square(i)) for i in IDS]))
    for feature, id_ in zip(layer["features"], ids, strict=True):
        (feature if own else feature["properties"])["id"] = id_
    town.write(name, "\n".join(map(json.dumps, layer["features"] if name[-1] == "l" else [layer])))
    city = town.places(CSV, regions=f'path = "{name}"\nid = "id"')
    assert (per_region(city), city.report["merged"]) == ({"0": 1, "5": 2}, ["0"])


@pytest.mark.parametrize(
    ("members", "word"),
    [
        ({"properties": {"exceededTransferLimit": True}}, "exceededTransferLimit"),
        ({"numberMatched": 900, "numberReturned": 12}, "900 rows"),
    ],
)
def test_one_page_of_an_answer_is_pointed_out(town, members, word):
    page = geojson([({"kind": "bar", "area": i}, square(i)) for i in IDS], **members)
    city = town.places(page, "", "p.geojson", regions='path = "p.geojson"\nid = "area"')
    assert word in notes(city, "pois") and word in city.report["notes"][0]


@pytest.mark.parametrize(
    "cut", ["p.shp", "p.dbf", "p.shx", "p.geojson", "p.geojsonl", "p.fgb", "p.gpkg", "p.kml"]
)
def test_a_layer_cut_short_is_refused(town, cut):
    name = cut.replace("dbf", "shp").replace("shx", "shp")
    if name == "p.kml":
        town.write(name, kml(IDS))
    else:
        POINTS.loc[[0, 1, 2] * 500].reset_index(drop=True).to_file(town.folder / name)
    data = (town.folder / cut).read_bytes()
    town.write(cut, data[: len(data) * 3 // 4 + 11])
    with refused(f"Cannot read {name}"):
        town.places(None, "", name)


def test_a_deleted_record_or_a_faulty_shape_does_not_stop_the_build(town):
    POINTS.to_file(town.folder / "p.shp")
    table = bytearray((town.folder / "p.dbf").read_bytes())
    table[struct.unpack_from("<H", table, 8)[0]] = ord("*")
    town.write("p.dbf", bytes(table))
    assert per_region(town.places(None, "", "p.shp")) == {"7": 2}
    layer = json.loads(POINTS.to_json())
    for faulty in ([], [None, None], ["", ""], None):
        layer["features"][0]["geometry"]["coordinates"] = faulty
        assert per_region(town.places(json.dumps(layer), "", "p.geojson")) == {"7": 2}


def execute(package, script):
    with closing(sqlite3.connect(package)) as database:
        database.executescript(script)


def test_a_coded_field_gives_its_codes(town):
    POINTS.assign(area=np.int32(AT)).to_file(town.folder / "p.gpkg")
    execute(
        town.folder / "p.gpkg",
        """
        CREATE TABLE gpkg_data_columns (table_name, column_name, name, title, description,
            mime_type, constraint_name);
        CREATE TABLE gpkg_data_column_constraints (constraint_name, constraint_type, value, min,
            min_is_inclusive, max, max_is_inclusive, description);
        INSERT INTO gpkg_data_columns (table_name, column_name, constraint_name)
            VALUES ('p', 'area', 'wards');
        INSERT INTO gpkg_data_column_constraints (constraint_name, constraint_type, value,
            description) VALUES ('wards', 'enum', '1', 'North'), ('wards', 'enum', '7', 'South');
        """,
    )
    assert pyogrio.read_arrow(town.folder / "p.gpkg")[1]["area"][0].as_py() == "North"
    assert per_region(town.places(None, 'place = "area"', "p.gpkg")) == EXPECTED


def circle(region):
    x, y, radius = lon(region), lat(region), SIDE / 3
    return [(x - radius, y), (x + radius, y), (x - radius, y)]


@pytest.mark.parametrize("name", ["a.gpkg", "wkt.csv", "hex.csv"])
def test_curved_polygons(town, name):
    wkb = [struct.pack("<BIIBII6d", 1, 10, 1, 1, 8, 3, *np.ravel(circle(i))) for i in IDS]
    if name == "a.gpkg":
        columns = np.array(wkb, object), [np.array(IDS)], ["area"]
        pyogrio.raw.write(town.folder / name, *columns, geometry_type="Unknown", crs="EPSG:4326")
        execute(
            town.folder / name,
            "UPDATE gpkg_geometry_columns SET geometry_type_name = 'CURVEPOLYGON'",
        )
    else:
        arcs = (", ".join(f"{x} {y}" for x, y in circle(i)) for i in IDS)
        wkt = [f"CURVEPOLYGON (CIRCULARSTRING ({arc}))" for arc in arcs]
        cells = wkt if name == "wkt.csv" else [shape.hex() for shape in wkb]
        town.write(name, lines("area,shape", zip(IDS, cells, strict=True), ";"))
    near = [("bar", lon(1), lat(1) + SIDE * share) for share in (0.333, 0.334)]
    city = town.places(lines("kind,lon,lat", near), regions=f'path = "{name}"\nid = "area"')
    assert per_region(city) == {"1": 1}
    assert gdal.linear("CURVEPOLYGON (") is None


class Wkb(pa.ExtensionType):
    """Arrow writes this as Parquet's own geometry type."""

    def __init__(self, crs):
        self.crs = crs
        super().__init__(pa.binary(), "geoarrow.wkb")

    def __arrow_ext_serialize__(self):
        return json.dumps({"crs": self.crs}).encode()

    @classmethod
    def __arrow_ext_deserialize__(cls, storage, serialized):
        return cls(json.loads(serialized)["crs"])


@pytest.mark.parametrize(
    "crs", ["OGC:CRS84", "EPSG:3435", "srid:3435", pyproj.CRS(3435).to_json_dict()]
)
def test_the_geometry_type_of_parquet(town, crs):
    shapes = shapely.to_wkb(POINTS.to_crs(4326 if crs == "OGC:CRS84" else 3435).geometry.values)
    column = pa.ExtensionArray.from_storage(Wkb(crs), pa.array(shapes, pa.binary()))
    table = pa.table({"kind": ["bar"] * 3, "at": column})
    pq.write_table(table, town.folder / "p.parquet", store_schema=False)
    assert per_region(town.places(None, "", "p.parquet")) == EXPECTED


def test_time_zones_in_parquet(town):
    def build(zone):
        # Either side of midnight in New York, in summer time.
        times = [datetime(2023, 7, 1, *clock, tzinfo=UTC) for clock in ((3, 59), (4, 0))] + [None]
        when = pa.array(times, pa.timestamp("ns", "UTC")).cast(pa.timestamp("ns", zone))
        table = pa.table({"kind": ["bar"] * 3, "area": [1, 2, 3], "at": when})
        pq.write_table(table, town.folder / "p.parquet")
        return per_region(town.places(None, 'place = "area"\nwhere.at = 2023-07-01', "p.parquet"))

    assert build("US/Eastern") == build("-04:00") == {"2": 1}
    with refused("column 'at' has the unknown time zone 'Mars/Olympus'"):
        build("Mars/Olympus")
