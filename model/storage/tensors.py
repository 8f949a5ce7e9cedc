"""Dataclasses of tensors, to and from the trees that are stored."""

from typing import Any, Generic, TypeVar

import numpy as np
import torch
from pydantic import ConfigDict, TypeAdapter, ValidationError
from torch import Tensor

from ..errors import EupasError
from .tree import Tree, map_leaves

T = TypeVar("T")


class Stored(Generic[T]):
    def __init__(self, kind: type[T], damaged: str) -> None:
        """`damaged` is the message for a tree that does not fit, with a place for the part."""
        config = ConfigDict(arbitrary_types_allowed=True, extra="forbid")
        # In a list, since pydantic takes no configuration for a dataclass itself.
        self._adapter: TypeAdapter[Any] = TypeAdapter(list[kind], config=config)  # type: ignore[valid-type]
        self._damaged = damaged

    def tree(self, value: T) -> Tree:
        (tree,) = self._adapter.dump_python([value])
        arrays: Tree = map_leaves(
            tree, lambda x, _: x.numpy(force=True) if isinstance(x, Tensor) else x
        )
        return arrays

    def restore(self, tree: Tree, device: torch.device) -> T:
        tensors = map_leaves(
            tree, lambda x, _: torch.tensor(x, device=device) if isinstance(x, np.ndarray) else x
        )
        try:
            value: T = self._adapter.validate_python([tensors])[0]
        except ValidationError as error:
            raise self.damaged("/".join(map(str, error.errors()[0]["loc"][1:]))) from None
        return value

    def damaged(self, part: str) -> EupasError:
        return EupasError(self._damaged.format(part))
