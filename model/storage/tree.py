"""Nested dicts and lists of JSON values and arrays: the shape of all that is stored."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ..arrays import Array
from .store import Contents

Tree = Mapping[str, Any]

_ARRAY = "$array"


def map_leaves(node: Any, change: Callable[[Any, str], Any], path: str = "") -> Any:
    """`change` gets each leaf and its path, a JSON pointer (RFC 6901) that no name can confuse."""

    def child(key: object, value: Any) -> Any:
        step = str(key).replace("~", "~0").replace("/", "~1")
        return map_leaves(value, change, f"{path}/{step}")

    if isinstance(node, Mapping) and not _is_reference(node):
        return {key: child(key, value) for key, value in node.items()}
    # A list of ids may be long, and holds nothing to change.
    if isinstance(node, list | tuple) and node and not isinstance(node[0], str):
        return [child(i, value) for i, value in enumerate(node)]
    return change(node, path)


def split(tree: Tree) -> Contents:
    """The JSON, with a reference in the place of each array, and the arrays by their paths."""
    arrays: dict[str, Array] = {}

    def take(leaf: Any, path: str) -> Any:
        if not isinstance(leaf, np.ndarray):
            return leaf
        arrays[path] = leaf
        return {_ARRAY: path}

    return Contents(map_leaves(tree, take), arrays)


def join(contents: Contents) -> Tree:
    tree: Tree = map_leaves(
        contents.meta, lambda leaf, path: contents.arrays[path] if _is_reference(leaf) else leaf
    )
    return tree


def _is_reference(node: object) -> bool:
    return isinstance(node, Mapping) and len(node) == 1 and isinstance(node.get(_ARRAY), str)
