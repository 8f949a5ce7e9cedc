"""Twelve square regions, four by three, and small files about them."""

import io
import json
import zipfile

import numpy as np
import pytest
import shapely

from eupas.model.errors import EupasError
from eupas.training.ingest.build import build_city
from eupas.training.ingest.config import load_spec
from eupas.training.ingest.guess.draft import Files, draft

WEST, SOUTH, SIDE = -87.75, 41.75, 1 / 64
IDS = range(1, 13)
BY_POINT = 'place = { lon = "lon", lat = "lat" }'


def square(region):
    row, column = divmod(region - 1, 4)
    x, y = WEST + column * SIDE, SOUTH + row * SIDE
    return shapely.box(x, y, x + SIDE, y + SIDE)


def lon(region):
    return square(region).centroid.x


def lat(region):
    return square(region).centroid.y


def geojson(features, **members):
    """`features` are (properties, shape) pairs."""
    listed = [
        {"type": "Feature", "properties": p, "geometry": shape and shape.__geo_interface__}
        for p, shape in features
    ]
    return json.dumps({"type": "FeatureCollection", **members, "features": listed})


def lines(header, rows, separator=","):
    return "\n".join(separator.join(map(str, row)) for row in [header.split(","), *rows]) + "\n"


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def parts(city, name):
    """Placed, missing and outside, which with the filtered and repeated rows must add up."""
    entry = city.report["inputs"][name]
    counted = entry["placed"], entry["missing"], entry["outside"]
    assert sum(counted) + entry.get("filtered", 0) + entry.get("repeated", 0) == entry["rows"]
    return counted


def notes(city, name):
    return " ".join(city.report["inputs"][name]["notes"])


def per_region(city, table="pois"):
    totals = city.tables[table].counts.sum(axis=1)
    return {city.ids[row]: totals[row] for row in np.flatnonzero(totals)}


class Town:
    def __init__(self, folder):
        self.folder = folder
        areas = [({"area": i, "name": f"Área {chr(64 + i)}"}, square(i)) for i in IDS]
        self.write("areas.geojson", geojson(areas))
        self.write("trips.csv", "from,to\n1,2\n2,1\n1,2\n")
        self.write("pois.csv", "area,kind\n1,bar\n2,school\n")

    def write(self, name, content, encoding="utf-8"):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode(encoding) if isinstance(content, str) else content)
        return path

    def spec(
        self,
        regions='path = "areas.geojson"\nid = "area"\nname = "name"',
        trips='path = "trips.csv"\norigin = "from"\ndestination = "to"',
        pois='path = "pois.csv"\nplace = "area"\ncategory = "kind"',
        target=None,
        districts=None,
    ):
        sections = {"regions": regions, "trips": trips, "tables.pois": pois}
        sections |= {"targets.y": target, "districts": districts}
        text = "".join(f"[{title}]\n{body}\n" for title, body in sections.items() if body)
        return self.write("city.toml", text)

    def build(self, **sections):
        return build_city(load_spec(self.spec(**sections)))

    def city(self, sections, regions='path = "areas.geojson"\nid = "area"', top=""):
        """One that has only these sections."""
        text = f"{top}\n[regions]\n{regions}\n{sections}"
        return build_city(load_spec(self.write("city.toml", text)))

    def places(self, content, keys=BY_POINT, name="p.csv", encoding="utf-8", **sections):
        """The city whose category table is this file."""
        if content is not None:
            self.write(name, content, encoding)
        return self.build(pois=f'path = "{name}"\ncategory = "kind"\n{keys}', **sections)

    def guessed(self, pois, regions="areas.geojson"):
        """The city that `eupas init` makes of these files."""
        regions, trips, pois = (str(self.folder / name) for name in (regions, "trips.csv", pois))
        written = draft(Files(regions, trips=trips, tables={"pois": pois}), self.folder)
        return build_city(load_spec(self.write("city.toml", written.text)))


def refused(pattern):
    return pytest.raises(EupasError, match=pattern)
