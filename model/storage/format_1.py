"""Format 1 as the present format.

It stored weights by position and left their recipe to the code. That recipe is spelt out here, in
literals, so that no change to today's defaults can reach an old checkpoint.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..arrays import Array
from ..limits import MAX_REGIONS
from .store import Contents
from .tree import Tree

Arrays = Mapping[str, Array]

_ROOT = {"kind": "root", "offset": 3 / 8}
_LOG = {"kind": "log", "offset": 1.0}
_SAME = {"kind": "same", "offset": 0.0}
_FLOWS = {"log_flows": _LOG, "root_flows": _ROOT, "flows": _SAME, "partners": _SAME}
_Z = 1.6449
"""Half a 90% interval, in standard deviations."""


def city(contents: Contents) -> Tree:
    meta, arrays = contents.meta, contents.arrays
    return {
        **meta,
        "trips": _under(arrays, "trips."),
        "tables": {
            table["name"]: {"categories": table["categories"], "counts": arrays[f"tables.{i}"]}
            for i, table in enumerate(meta["tables"])
        },
        "targets": {
            name: {"values": values, "adds_up": None, "range": None, "history": None}
            for name, values in zip(meta["targets"], arrays["targets"].T, strict=True)
        },
        "attributes": {},
        "shapes": _under(arrays, "shapes.") or None,
    }


def checkpoint(contents: Contents) -> Tree:
    meta, arrays, settings = contents.meta, contents.arrays, contents.meta["settings"]
    own = city(Contents(meta["city"], _under(arrays, "city.")))
    weights = _under(arrays, "weights.")
    features = _features(own, _under(weights, "features."))
    relations = _relations(own, settings, _under(weights, "relations."))
    heads, regions = _heads(own, _kernels(settings["head"], features), _under(weights, "heads."))
    return {
        **meta,
        "embeddings": arrays["embeddings"],
        "settings": settings | {"resist_phantoms": False, "attacked_regions": MAX_REGIONS},
        "estimates": {name: _estimates(arrays, t) for t, name in enumerate(own["targets"])},
        "error_directions": {},
        "forecasts": {},
        "city": own,
        "predictor": {
            "weights": {
                "features": features,
                "relations": relations,
                "encoder": _encoder(settings, features, relations, _under(weights, "encoder.")),
                "embedding": _scaler(weights, "scaler.embedding"),
                "heads": heads,
                "forecasters": {"axes": {}, "spans": []},
            },
            "regions": _regions(own, relations, weights) | {"targets": regions},
        },
    }


def _features(city: Tree, weights: Arrays) -> dict[str, Tree]:
    tables = [
        {
            "kind": "table",
            "table": name,
            "transform": _ROOT,
            "basis": weights[f"table_{i}_basis"] if len(table["categories"]) > 48 else None,
        }
        for i, (name, table) in enumerate(city["tables"].items())
    ]
    area = float(weights["area"].mean()) if city["shapes"] else None
    inputs = ["trips", *city["tables"]]
    measures: dict[str, Tree] = {
        "volume": {
            "kind": "volume",
            "inputs": inputs,
            "transform": _ROOT,
            "unit_area": area,
            "area": {"kind": "root", "offset": 0.0},
        },
        **{f"table_{i}": table for i, table in enumerate(tables)},
        "mix": {"kind": "mix", "tables": tables},
        **{
            name: {"kind": "flows", "bases": name, "transform": t, "unit": name == "partners"}
            for name, t in _FLOWS.items()
        },
    }
    if area is not None:
        least = float(np.quantile(weights["area"], 0.5, method="lower")) / 16
        sizes = {"unit_area": area, "least_area": least}
        measures["density"] = {"kind": "density", "tables": tables, **sizes}
        measures["place"] = {"kind": "place"}
    return {
        f"table:{m['table']}" if "table" in m else old: {
            "measure": m,
            "scaler": _scaler(weights, old),
        }
        for old, m in measures.items()
    }


def _relations(city: Tree, settings: Tree, weights: Arrays) -> Tree:
    n, exact = len(city["ids"]), settings["exact_regions"]
    sketch = None if n <= exact else min(256, exact)
    return {
        "similarities": {
            "origin": {"kind": "trips", "end": 0, "sketch": sketch},
            "destination": {"kind": "trips", "end": 1, "sketch": sketch},
            **{
                f"table:{name}": {"kind": "tf-idf", "table": name, "idf": weights[f"idf_{i}"]}
                for i, name in enumerate(city["tables"])
            },
        },
        "neighbours": min(settings["neighbours"], n - 2),
        "edge_ramp": settings["edge_ramp"],
    }


def _regions(city: Tree, relations: Tree, weights: Arrays) -> dict[str, Any]:
    mapped, names = city["shapes"], relations["similarities"]
    sampled = names["origin"]["sketch"] is not None
    bases = np.stack([weights["features.out_bases"], weights["features.in_bases"]], 1)
    return {
        "borders": weights["relations.borders"],
        "areas": weights["features.area"] if mapped else None,
        "centres": weights["features.centres"] if mapped else None,
        "flow_bases": dict(zip(_FLOWS, bases, strict=True)),
        "slots": weights["relations.slots"] if sampled else None,
        "candidates": {name: weights[f"relations.candidates_{k}"] for k, name in enumerate(names)}
        if sampled
        else None,
    }


def _encoder(settings: Tree, features: Tree, relations: Tree, weights: Arrays) -> Tree:
    names = list(relations["similarities"])
    if settings["encoder"] == "eupas":
        own = {"layers": 3, "relations": [*names, "geography"]}
    else:
        views = names[:2] if settings["mobility_only"] else names
        own = {"joint": settings["joint_learning"], "relations": views}
    shared = {
        "kind": settings["encoder"],
        "inputs": {name: len(group["scaler"]["mean"]) for name, group in features.items()},
        "dimensions": settings["dimensions"],
        "heads": 4,
        "mix": settings["mix"],
    }
    return {"architecture": shared | own, "parameters": weights}


def _kernels(head: str, features: Tree) -> dict[str, Tree]:
    tables = [name for name in features if name.startswith("table:")]
    embedding = [("linear", ["embedding"], 1.0), ("smooth", ["embedding"], 1.5)]
    counts = [
        *(("linear", [name], 1.0) for name in ("volume", *tables, "log_flows", "root_flows")),
        ("smooth", ["volume", *tables, "log_flows"], 2.0),
        ("smooth", ["mix"], 1.0),
    ]
    if "place" in features:
        counts += [("linear", ["density"], 1.0), ("smooth", ["density"], 1.0)]
        counts.append(("rough", ["place"], 0.5))
    else:
        counts.append(("smooth", ["partners"], 1.0))
    chosen = {
        "full": counts + embedding,
        "counts": counts,
        "embedding": embedding,
        "ridge": embedding[:1],
    }
    return {
        f"{shape} {' + '.join(groups)}": {"shape": shape, "groups": groups, "length": length}
        for shape, groups, length in chosen[head]
    }


def _heads(city: Tree, kernels: Tree, weights: Arrays) -> tuple[Tree, Tree]:
    """The heads of each target, and what they hold for each region."""
    targets, regions = {}, {}
    for column, name in enumerate(city["targets"]):
        own, head = np.unique(weights["assignment"][:, column], return_inverse=True)
        warp = {field: values[own] for field, values in _under(weights, "warp_").items()}
        zero = np.zeros(len(own))
        targets[name] = {
            "weights": dict(zip(kernels, weights["weight"][own].T, strict=True)),
            "alpha": weights["alpha"][own],
            "limits": np.tile([-np.inf, np.inf], (len(own), 1)),
            "ranges": {},
            "warp": {
                **{field: warp[field] for field in ("power", "floor", "mean", "spread")},
                "origin": -warp["shift"],
                "span": warp["top"] + warp["shift"],
                "ceiling": zero + np.inf,
            },
            "calibration": {"margin": zero + _Z, "shift": zero, "growth": zero, "pivot": zero},
        }
        regions[name] = {"head": head, "variance": (weights["margin"][own][head] / _Z) ** 2}
    kernels = kernels if targets else {}
    support = {name: weights[f"support_{m}"] for m, name in enumerate(kernels)}
    return {"kernels": kernels, "support": support, "targets": targets}, regions


def _estimates(arrays: Arrays, column: int) -> Tree:
    """What it called the prediction is the median. The moments follow from its interval."""
    heads = _under(arrays, "weights.heads.")
    head = heads["assignment"][:, column]
    warp = {name: values[head] for name, values in _under(heads, "warp_").items()}
    median, lower, upper = (arrays[name][:, column] for name in ("prediction", "lower", "upper"))
    span = warp["top"] + warp["shift"]

    def bend(u: Array, power: Array) -> Array:
        return np.where(power == 1, u, u.clip(1e-12, 1) ** power + power * (u - 1).clip(0))

    nodes, weights = np.polynomial.hermite_e.hermegauss(9)
    centre = bend((median + warp["shift"]) / span, warp["power"])
    steps = nodes[:, None] * heads["margin"][head] / _Z * warp["spread"]
    values = bend(centre + steps, 1 / warp["power"]) * span - warp["shift"]
    mean = np.average(values, 0, weights)
    return {
        "prediction": mean.clip(lower, upper),
        "median": median,
        "lower": lower,
        "upper": upper,
        "deviation": np.sqrt(np.average((values - mean) ** 2, 0, weights)),
        "extrapolated": np.zeros(len(median), dtype=bool),
    }


def _scaler(weights: Arrays, name: str) -> dict[str, Any]:
    return {"mean": weights[f"{name}_mean"], "scale": weights[f"{name}_scale"], "bounds": None}


def _under(arrays: Arrays, prefix: str) -> Arrays:
    return {k.removeprefix(prefix): v for k, v in arrays.items() if k.startswith(prefix)}
