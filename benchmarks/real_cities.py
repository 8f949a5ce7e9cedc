"""Cities built from public files: twelve US counties, and New York's taxi zones."""

import csv
import json
from pathlib import Path
from tempfile import TemporaryDirectory

from eupas.model.data.city import City
from eupas.training.ingest.build import build_city
from eupas.training.ingest.config import load_spec

CENSUS = {
    "population": "adds_up = true",
    "graduates": "adds_up = true",
    "median_age": "",
    "poverty_pct": "range = [0, 100]",
}


def county(folder: Path) -> City:
    with (folder / "places.csv").open() as places:
        categories = next(csv.reader(places))[1:]
    targets = (
        f'[targets.{name}]\npath = "FOLDER/census.csv"\nplace = "GEOID"\nvalue = "{name}"\n{keys}'
        for name, keys in CENSUS.items()
    )
    text = f"""
        regions = {{ path = "FOLDER/tracts.geojson", id = "GEOID" }}
        [trips]
        path = "FOLDER/commutes.csv.gz"
        origin = "home"
        destination = "work"
        count = "workers"
        [tables.places]
        path = "FOLDER/places.csv"
        place = "GEOID"
        categories = {json.dumps(categories)}
    """
    return built("\n".join([text, *targets]), folder)


def new_york(folder: Path) -> City:
    text = """
        regions = { path = "FOLDER/taxi_zones.zip", id = "LocationID" }
        [trips]
        path = "FOLDER/green_tripdata_2023-02.parquet"
        origin = "PULocationID"
        destination = "DOLocationID"
        [tables.pois]
        path = "FOLDER/Point_Of_Interest.csv"
        place = { geometry = "the_geom" }
        category = "FACILITY_T"
        [targets.crime]
        path = "FOLDER/NYPD_Shooting_Incident_Data__Historic_.csv"
        place = { lon = "Longitude", lat = "Latitude" }
    """
    return built(text, folder)


def built(text: str, folder: Path) -> City:
    """From the text of a city.toml, in which FOLDER stands for the data's folder."""
    with TemporaryDirectory() as scratch:
        spec = Path(scratch, "city.toml")
        text = text.replace("FOLDER", json.dumps(str(folder.resolve()))[1:-1])
        spec.write_text(f'name = "{folder.name}"\n{text}', encoding="utf-8")
        return build_city(load_spec(spec))


_ST_LOUIS = """
    [regions]
    path = "FOLDER/history/st-louis/tracts.geojson"
    REGIONS
    [targets.crimes]
    path = "FOLDER/history/st-louis/crimes.csv.gz"
    place = { x = "x", y = "y", crs = "ESRI:102696" }
    where = { count = 1, date = { from = 2008-01-01, to = 2015-09-30 } }
    split = "offence"
    time = "date"
"""
_CHICAGO = """
    period = "week"
    [regions]
    path = "FOLDER/samples/chicago/Boundaries - Community Areas (current).geojson"
    REGIONS
    [targets.crimes]
    path = "FOLDER/history/chicago/crimes.csv.gz"
    place = { lon = "lon", lat = "lat" }
    where.time = { from = 2016-01-04, to = 2017-12-24 }
    split = "offence"
    time = "time"
"""
PORTLAND = """
    [regions]
    path = "FOLDER/history/portland/boundary.geojson"
    grid = 76.2
    [targets.calls]
    path = "FOLDER/history/portland/calls.csv.gz"
    place = { x = "x", y = "y", crs = "EPSG:2913" }
    where.date = { from = 2012-03-01, to = 2017-05-31 }
    split = "offence"
    time = "date"
"""
PANELS = {
    "St. Louis tracts": (_ST_LOUIS.replace("REGIONS", 'id = "GEOID"'), 4, 3),
    "St. Louis cells": (_ST_LOUIS.replace("REGIONS", "h3 = 9"), 4, 3),
    "Chicago areas": (_CHICAGO.replace("REGIONS", 'id = "area_numbe"'), 6, 4),
    "Chicago cells": (_CHICAGO.replace("REGIONS", "h3 = 8"), 6, 4),
}
"""Regions and dated events alone: the city.toml, the number of origins, and the horizon."""
