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
