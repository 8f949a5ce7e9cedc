"""Tables in memory give the city that the same rows give from files."""

import json
import tomllib

import pyarrow as pa
import pyarrow.csv
import pytest
import shapely
from pydantic import ValidationError

from eupas.model.storage.city import save_city
from eupas.training.ingest.build import build_city
from eupas.training.ingest.sources.memory import TableSource
from eupas.training.ingest.spec import CitySpec
from tests.training.ingest.town import BY_POINT, IDS, lat, lines, lon, square


def test_the_same_city_as_from_files(town):
    rows = [(lon(i), lat(i), "ab"[i % 2], i / 4) for i in [*IDS, 1, 40]]
    town.write("pois.csv", lines("lon,lat,type,n", rows))
    town.write("trips.csv", "from,1,2\n1,3,4\n2,5,\n")
    places = f'path = "pois.csv"\n{BY_POINT}\nrename.type = "kind"\n'
    from_files = town.build(
        trips='path = "trips.csv"\nmatrix.rows = "origins"',
        pois=places + 'category = "kind"',
        target=places + 'count = "n"\ncovers.area = { to = 11 }',
    )
    areas = {
        "area": IDS,
        "name": pa.array(f"Área {chr(64 + i)}" for i in IDS).dictionary_encode(),
        "shape": [shapely.to_wkb(square(i)) for i in IDS],
    }
    geo = json.dumps({"columns": {"shape": {"encoding": "WKB"}}})
    tables = {name: pa.csv.read_csv(town.folder / name) for name in ("pois.csv", "trips.csv")}
    tables["areas.geojson"] = pa.table(areas, metadata={"geo": geo})
    sources = {name: TableSource(name, table) for name, table in tables.items()}
    keys = tomllib.loads((town.folder / "city.toml").read_text()) | {"name": from_files.name}
    for section in (keys["regions"], keys["trips"], keys["tables"]["pois"], keys["targets"]["y"]):
        (town.folder / section["path"]).unlink(missing_ok=True)
        section["path"] = sources[section["path"]]
    from_memory = build_city(CitySpec.model_validate(keys))
    assert from_memory.report == from_files.report
    assert save_city(from_memory, town.folder / "a") == save_city(from_files, town.folder / "b")


def test_a_path_means_nothing_without_a_folder(town):
    with pytest.raises(ValidationError, match="Give a source of rows"):
        CitySpec.model_validate(tomllib.loads(town.spec().read_text()))
