"""Files as cities publish them, against counts made with geopandas."""

import json

import numpy as np
import pytest
from python_calamine import CalamineWorkbook

from tests import needs
from tests.training.ingest.town import notes, parts, refused

NEW_YORK = "nyc/taxi_zones.zip", 'id = "LocationID"\nname = "zone"'
CHICAGO = "chicago/Boundaries - Community Areas (current).geojson", 'id = "area_numbe"'
CHICAGO_WKT = "other/chicago-community-areas-current.geo.csv", 'id = "AREA_NUMBE"'
SHOOTINGS = "nyc/NYPD_Shooting_Incident_Data__Historic_.csv"
CRIMES = "chicago/Crimes_-_2001_to_Present.csv"
FOOD = "chicago/Food_Inspections.csv"
LON_LAT = '{ lon = "Longitude", lat = "Latitude" }'


def section(file, keys):
    return f"path = {json.dumps(str(needs.shared(f'samples/{file}')))}\n{keys}"


def ends(origin, destination):
    return f"origin = {origin}\ndestination = {destination}"


def point(prefix, lon, lat):
    return f'{{ lon = "{prefix}_{lon}", lat = "{prefix}_{lat}" }}'


@pytest.mark.parametrize(
    ("regions", "file", "keys", "placed", "rows"),
    [
        (
            NEW_YORK,
            "nyc/green_tripdata_2023-02.parquet",
            ends('"PULocationID"', '"DOLocationID"'),
            64_126,
            64_809,
        ),
        (
            NEW_YORK,
            "nyc/yellow_tripdata_2015-01.csv",
            ends(*(point(end, "longitude", "latitude") for end in ("pickup", "dropoff"))),
            973,
            999,
        ),
        (
            CHICAGO,
            "chicago/202004-divvy-tripdata.zip",
            ends(*(point(end, "lng", "lat") for end in ("start", "end"))),
            83_258,
            84_776,
        ),
        (
            CHICAGO,
            "chicago/taxi_trips_tfx.csv",
            ends('"pickup_community_area"', '"dropoff_community_area"'),
            14_495,
            15_002,
        ),
    ],
)
def test_trips(town, regions, file, keys, placed, rows):
    city = town.build(regions=section(*regions), trips=section(file, keys))
    assert (city.trips.sum(), sum(parts(city, "trips"))) == (placed, rows)
    assert parts(city, "trips")[0] == placed
    if "divvy" in file:
        assert city.trips.trace() / placed == pytest.approx(0.44, abs=0.005)
    if "green" in file:
        unmatched = city.report["inputs"]["trips"]["unmatched"]
        assert [entry["value"] for entry in unmatched] == ["264", "265", "57"]


@pytest.mark.parametrize(
    ("regions", "file", "place", "category", "placed", "rows"),
    [
        (
            NEW_YORK,
            "nyc/Point_Of_Interest.csv",
            '{ geometry = "the_geom" }',
            "FACILITY_T",
            19_012,
            19_883,
        ),
        (NEW_YORK, SHOOTINGS, LON_LAT, "BORO", 23_567, 23_568),
        (NEW_YORK, SHOOTINGS, '{ geometry = "Lon_Lat" }', "BORO", 23_567, 23_568),
        (
            NEW_YORK,
            SHOOTINGS,
            '{ x = "X_COORD_CD", y = "Y_COORD_CD", crs = "EPSG:2263" }',
            "BORO",
            23_567,
            23_568,
        ),
        (
            CHICAGO,
            "chicago/POI_Chicago-2018.xls",
            '{ lon = "lon", lat = "lat" }',
            "fclass",
            4_664,
            6_893,
        ),
        (CHICAGO, CRIMES, '{ geometry = "Location" }', "Primary Type", 9_688, 10_000),
        (
            CHICAGO,
            CRIMES,
            '{ x = "X Coordinate", y = "Y Coordinate", crs = 3435 }',
            "Primary Type",
            9_688,
            10_000,
        ),
        (CHICAGO, CRIMES, '"Community Area"', "Primary Type", 10_000, 10_000),
        (CHICAGO, FOOD, '{ geometry = "Location" }', "Facility Type", 551, 561),
        (CHICAGO_WKT, FOOD, LON_LAT, "Facility Type", 551, 561),
    ],
)
def test_places(town, regions, file, place, category, placed, rows):
    pois = section(file, f'place = {place}\ncategory = "{category}"')
    city = town.build(regions=section(*regions), pois=pois)
    assert len(city) == (260 if regions is NEW_YORK else 77)
    assert (city.tables["pois"].counts.sum(), sum(parts(city, "pois"))) == (placed, rows)


def test_taxi_zones_are_merged_and_islands_named(town):
    city = town.build(regions=section(*NEW_YORK))
    assert city.report["merged"] == ["56", "103"]
    assert city.report["isolated"] == ["1", "46", "103", "202"]


def test_madrid(town):
    town.write("trips.csv", "from,to\nSol,PALACIO\n")

    def build(crs):
        place = f'place = {{ x = "coordenada_x_local", y = "coordenada_y_local"{crs} }}'
        keys = f'{place}\ncategory = "desc_barrio_local"\nencoding = "latin-1"'
        return town.build(
            regions=section("other/madrid_neighbourhoods.geojson", 'id = "neighbourhood"'),
            pois=section("other/madrid_terrazas.csv", keys),
        )

    city = build(', crs = "EPSG:25830"')
    assert (len(city), parts(city, "pois")[0], sum(parts(city, "pois"))) == (128, 6_609, 6_716)
    with refused("`crs`"):
        build("")


def test_bart_matrix(town):
    file = "other/Ridership_201801.xlsx"
    book = CalamineWorkbook.from_path(needs.shared(f"samples/{file}"))
    stations = book.get_sheet_by_index(0, load_merged_cells=False).to_python()[1][1:-1]
    town.write("stations.csv", "\n".join(map(str, ["code", *stations])))
    town.write("pois.csv", "area,kind\nRM,bar\n19,school\n")
    city = town.build(
        regions='path = "stations.csv"\nid = "code"',
        trips=section(file, 'matrix = { rows = "destinations" }'),
    )
    assert parts(city, "trips") == (46 * 46, 0, 0)
    assert np.isclose(city.trips[city.row("EN"), city.row("RM")], 108.61904761904762)
    assert np.isclose(city.trips.sum(), 395222.09523809515)
    assert "Saturday OD" in notes(city, "trips")
