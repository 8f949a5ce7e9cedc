"""Dataclasses and dicts of tensors, handled as one."""

from collections.abc import Callable, Sequence
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar

from torch import Tensor

T = TypeVar("T")


def combined(join: Callable[[list[Tensor]], Tensor], parts: Sequence[T]) -> T:
    """Like the first part, with each of its tensors joined to those in the same place."""
    first: Any = parts[0]
    others: Sequence[Any] = parts
    result: Any
    if is_dataclass(first) and not isinstance(first, type):
        names = [field.name for field in fields(first)]
        result = replace(
            first, **{n: combined(join, [getattr(p, n) for p in others]) for n in names}
        )
    elif isinstance(first, dict):
        result = {key: combined(join, [part[key] for part in others]) for key in first}
    else:
        result = join(list(others))
    return result  # type: ignore[no-any-return]


def mapped(change: Callable[[Tensor], Tensor], part: T) -> T:
    return combined(lambda tensors: change(tensors[0]), [part])
