"""A city as stored, by itself or inside a checkpoint."""

from datetime import date
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from ..data.city import City, Geography, Table, TargetKind
from ..data.history import History
from . import store
from .migrations import read_tree
from .tree import Tree, split


def save_city(city: City, folder: Path) -> str:
    return store.write(folder, "city", split(pack_city(city)))


def load_city(folder: Path) -> City:
    return unpack_city(read_tree(folder, "city")[0])


def pack_city(city: City) -> Tree:
    return {
        "name": city.name,
        "synthetic": city.synthetic,
        "benchmark": city.benchmark,
        "credit": city.credit,
        "report": city.report,
        "trips": _pack_sparse(city.trips),
        "tables": {
            name: {"categories": t.categories, "counts": np.asarray(t.counts, np.float64)}
            for name, t in city.tables.items()
        },
        "attributes": {name: np.asarray(x, np.float64) for name, x in city.attributes.items()},
        "targets": {name: _pack_target(city, name) for name in city.targets},
        "shapes": city.geography and _pack_geography(city.geography),
        "ids": city.ids,
        "names": city.names,
        "districts": city.districts,
        **({} if city.id_type == "text" else {"id_type": city.id_type}),
        **({"transferred": city.transferred} if city.transferred else {}),
    }


def unpack_city(tree: Tree) -> City:
    n, targets = len(tree["ids"]), tree["targets"].items()
    return City(
        name=tree["name"],
        ids=tuple(tree["ids"]),
        trips=_unpack_sparse(tree["trips"], (n, n)),
        tables={
            name: Table(tuple(table["categories"]), table["counts"])
            for name, table in tree["tables"].items()
        },
        targets={name: target["values"] for name, target in targets},
        kinds={name: _unpack_kind(target) for name, target in targets},
        histories={name: _unpack_history(t["history"], n) for name, t in targets if t["history"]},
        attributes=tree["attributes"],
        names=tree["names"] and tuple(tree["names"]),
        geography=_unpack_geography(tree["shapes"]) if tree["shapes"] else None,
        districts=tree["districts"] and tuple(tree["districts"]),
        synthetic=tree["synthetic"],
        benchmark=tree["benchmark"],
        credit=tree["credit"],
        report=tree["report"],
        id_type=tree.get("id_type", "text"),
        transferred=tuple(tree.get("transferred", ())),
    )


def _pack_target(city: City, name: str) -> Tree:
    kind, history = city.kind(name), city.histories.get(name)
    return {
        "values": np.asarray(city.targets[name], np.float64),
        "adds_up": kind.adds_up,
        # An array, since JSON has no infinity.
        "range": np.array(kind.range, np.float64) if kind.range else None,
        "history": None if history is None else _pack_history(history),
    }


def _unpack_kind(tree: Tree) -> TargetKind:
    ends = tree["range"]
    return TargetKind(tree["adds_up"], None if ends is None else (float(ends[0]), float(ends[1])))


def _pack_history(history: History) -> Tree:
    span = {"period": history.period, "start": history.start.isoformat(), "periods": len(history)}
    return {**span, **_pack_sparse(history.counts)}


def _unpack_history(tree: Tree, regions: int) -> History:
    counts = _unpack_sparse(tree, (regions, tree["periods"]))
    return History(tree["period"], date.fromisoformat(tree["start"]), counts)


def _pack_sparse(matrix: csr_array) -> Tree:
    matrix = csr_array(matrix, dtype=np.float64, copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return {
        "indptr": matrix.indptr.astype(np.int64),
        "indices": matrix.indices.astype(np.int32),
        "counts": matrix.data,
    }


def _unpack_sparse(tree: Tree, shape: tuple[int, int]) -> csr_array:
    return csr_array((tree["counts"], tree["indices"], tree["indptr"]), shape=shape)


def _pack_geography(geography: Geography) -> Tree:
    return {
        "wkb": np.frombuffer(b"".join(geography.wkb), dtype=np.uint8),
        "ends": np.cumsum([len(wkb) for wkb in geography.wkb], dtype=np.int64),
        "centres": geography.centres,
        "areas": geography.areas,
        "borders": geography.borders,
    }


def _unpack_geography(tree: Tree) -> Geography:
    wkb = tuple(part.tobytes() for part in np.split(tree["wkb"], tree["ends"][:-1]))
    return Geography(wkb, tree["centres"], tree["areas"], tree["borders"])
