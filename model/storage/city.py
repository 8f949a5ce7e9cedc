"""A city as stored, by itself or inside a checkpoint."""

from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from ..arrays import Array
from ..data.city import City, Geography, Table
from . import store


def save_city(city: City, folder: Path) -> str:
    return store.write(folder, "city", pack_city(city))


def load_city(folder: Path) -> City:
    return unpack_city(store.read(folder, "city")[0])


def pack_city(city: City) -> store.Contents:
    trips = csr_array(city.trips, dtype=np.float64, copy=True)
    trips.sum_duplicates()
    trips.eliminate_zeros()
    arrays: dict[str, Array] = {
        "trips.indptr": trips.indptr.astype(np.int64),
        "trips.indices": trips.indices.astype(np.int32),
        "trips.counts": trips.data,
        "targets": city.observed,
    }
    for i, table in enumerate(city.tables.values()):
        arrays[f"tables.{i}"] = table.counts.astype(np.float64, copy=False)
    if geography := city.geography:
        arrays["shapes.wkb"] = np.frombuffer(b"".join(geography.wkb), dtype=np.uint8)
        arrays["shapes.ends"] = np.cumsum([len(wkb) for wkb in geography.wkb], dtype=np.int64)
        arrays["shapes.centres"] = geography.centres
        arrays["shapes.areas"] = geography.areas
        arrays["shapes.borders"] = geography.borders
    meta = {
        "name": city.name,
        "synthetic": city.synthetic,
        "benchmark": city.benchmark,
        "credit": city.credit,
        "report": city.report,
        "targets": list(city.targets),
        "tables": [{"name": k, "categories": t.categories} for k, t in city.tables.items()],
        "ids": city.ids,
        "names": city.names,
        "districts": city.districts,
    }
    return store.Contents(meta, arrays)


def unpack_city(contents: store.Contents) -> City:
    meta, arrays = contents.meta, contents.arrays
    n = len(meta["ids"])
    trips = (arrays["trips.counts"], arrays["trips.indices"], arrays["trips.indptr"])
    return City(
        name=meta["name"],
        ids=tuple(meta["ids"]),
        trips=csr_array(trips, shape=(n, n)),
        tables={
            table["name"]: Table(tuple(table["categories"]), arrays[f"tables.{i}"])
            for i, table in enumerate(meta["tables"])
        },
        targets=dict(zip(meta["targets"], arrays["targets"].T, strict=True)),
        names=meta["names"] and tuple(meta["names"]),
        geography=_unpack_geography(contents.arrays_under("shapes.")),
        districts=meta["districts"] and tuple(meta["districts"]),
        synthetic=meta["synthetic"],
        benchmark=meta["benchmark"],
        credit=meta["credit"],
        report=meta["report"],
    )


def _unpack_geography(arrays: dict[str, Array]) -> Geography | None:
    if not arrays:
        return None
    wkb = tuple(part.tobytes() for part in np.split(arrays["wkb"], arrays["ends"][:-1]))
    return Geography(wkb, arrays["centres"], arrays["areas"], arrays["borders"])
