"""Manhattan and Chicago as the research papers use them. Their files are fetched, not shipped."""

import json
import tomllib
from importlib.resources import files
from pathlib import Path

import numpy as np
import pyogrio.raw
import shapely
from scipy.sparse import csr_array

from eupas.model.arrays import Floats
from eupas.model.data.city import COUNTED, City, Table
from eupas.model.errors import not_found

from ..geography import measure
from .download import download

_TABLES = {"pois": "poi_dist.npy", "land_use": "landUse_dist.npy"}
_TARGETS = {
    "crime": "crime_counts.npy",
    "checkin": "check_counts.npy",
    "service_calls": "serviceCall_counts.npy",
}
_SHAPES = {"manhattan": ("mh-180.shp", "region_id"), "chicago": ("geo_5.geojson", "area_numbe")}
_CREDIT = {
    "manhattan": "NYC Open Data, as prepared by the authors of HAFusion (counts) and MGFN (shapes "
    "and districts).",
    "chicago": "The Chicago Data Portal, as prepared by the authors of HAFusion (counts) and "
    "copied in nschenone/Crime_Analysis_in_Chicago (shapes).",
}


def fetch_city(name: str, mirror: str | None = None) -> City:
    pinned = tomllib.loads(files(__package__).joinpath("benchmarks.toml").read_text("utf-8"))
    if name not in pinned:
        raise not_found("benchmark city", name, pinned)
    paths = {
        file: download(f"{folder}/{file}", sha256, mirror)
        for folder, checksums in pinned[name].items()
        for file, sha256 in checksums.items()
    }
    shapes_file, id_column = _SHAPES[name]
    layer, _, wkb, values = pyogrio.raw.read(paths[shapes_file])
    columns = dict(zip(layer["fields"], values, strict=True))
    numbers = columns[id_column].astype(int)
    order = np.argsort(numbers)
    ids = tuple(str(number) for number in numbers[order])
    districts = json.loads(paths["mh_cd.json"].read_bytes()) if "mh_cd.json" in paths else None
    return City(
        name=name,
        ids=ids,
        names=tuple(columns["community"][order]) if "community" in columns else None,
        trips=csr_array(_load(paths["mob-adj.npy"])),
        tables={table: _numbered(_load(paths[file])) for table, file in _TABLES.items()},
        targets={target: _load(paths[file]) for target, file in _TARGETS.items()},
        geography=measure(shapely.from_wkb(wkb[order])),
        districts=tuple(str(districts[i]) for i in ids) if districts else None,
        kinds=dict.fromkeys(_TARGETS, COUNTED),
        benchmark=True,
        credit=_CREDIT[name],
    )


def _load(path: Path) -> Floats:
    return np.asarray(np.load(path), dtype=np.float64).squeeze()


def _numbered(counts: Floats) -> Table:
    """The categories' names were never published."""
    return Table(tuple(str(column) for column in range(counts.shape[1])), counts)
