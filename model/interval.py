"""Interval arithmetic on tensors (Moore, 1966), so that a computation also bounds itself.

Only the operations that the features use are defined. Any other raises, and so cannot go wrong.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import wraps
from typing import Any, TypeVar, cast

import torch
from torch import Tensor

F = TypeVar("F", bound=Callable[..., Tensor])

_RISING_METHODS = frozenset({"index_add", "index_select", "log1p", "relu", "sqrt", "sum", "where"})
_RISING_FUNCTIONS = frozenset({"cat", "column_stack", "stack"}) | _RISING_METHODS


@dataclass(frozen=True, eq=False)
class Interval:
    low: Tensor
    high: Tensor

    @classmethod
    def of(cls, x: Any) -> "Interval":
        return x if isinstance(x, Interval) else cls(x, x)

    @classmethod
    def __torch_function__(
        cls, function: Any, types: Any, args: Sequence[Any], kwargs: Mapping[str, Any] | None = None
    ) -> Any:
        if function.__name__ not in _RISING_FUNCTIONS:
            return NotImplemented
        return _at_both_ends(function, *args, **(kwargs or {}))

    def __getattr__(self, name: str) -> Any:
        if name in ("new_zeros", "shape"):
            return getattr(self.low, name)
        if name not in _RISING_METHODS:
            raise AttributeError(f"An interval has no rule for {name}.")
        return lambda *args, **kwargs: _at_both_ends(getattr(Tensor, name), self, *args, **kwargs)

    def __getitem__(self, key: Any) -> "Interval":
        return Interval(self.low[key], self.high[key])

    def __add__(self, other: Any) -> "Interval":
        other = Interval.of(other)
        return Interval(self.low + other.low, self.high + other.high)

    def __sub__(self, other: Any) -> "Interval":
        other = Interval.of(other)
        return Interval(self.low - other.high, self.high - other.low)

    def __mul__(self, other: Any) -> "Interval":
        other = Interval.of(other)
        corners = [a * b for a in (self.low, self.high) for b in (other.low, other.high)]
        return Interval(*torch.stack(corners).aminmax(dim=0))

    def __truediv__(self, positive: Any) -> "Interval":
        positive = Interval.of(positive)
        return self * Interval(1 / positive.high, 1 / positive.low)

    def __and__(self, other: "Interval") -> "Interval":
        """What both allow."""
        return Interval(self.low.maximum(other.low), self.high.minimum(other.high))

    def __matmul__(self, matrix: Tensor) -> "Interval":
        return self.linear(lambda x, weights: x @ weights, matrix)

    def linear(self, product: Callable[[Tensor, Tensor], Tensor], weights: Tensor) -> "Interval":
        """Through any sum of products of its entries and fixed weights."""
        middle = product((self.high + self.low) / 2, weights)
        radius = product((self.high - self.low) / 2, weights.abs())
        return Interval(middle - radius, middle + radius)

    def rsqrt(self) -> "Interval":
        return Interval(self.high.rsqrt(), self.low.rsqrt())

    def square(self) -> "Interval":
        return Interval(self.low.maximum(-self.high).relu().square(), self.furthest.square())

    @property
    def furthest(self) -> Tensor:
        """From zero."""
        return self.high.maximum(-self.low)


def rising(function: F) -> F:
    """Marks a function that never falls as an entry of its tensor rises, so ends map to ends."""

    @wraps(function)
    def either(*args: Any) -> Any:
        if any(isinstance(arg, Interval) for arg in args):
            return _at_both_ends(function, *args)
        return function(*args)

    return cast(F, either)


def _at_both_ends(function: Callable[..., Tensor], *args: Any, **kwargs: Any) -> Interval:
    def at(end: str, arg: Any) -> Any:
        if isinstance(arg, list):
            return [at(end, item) for item in arg]
        return getattr(arg, end) if isinstance(arg, Interval) else arg

    low, high = (function(*(at(end, arg) for arg in args), **kwargs) for end in ("low", "high"))
    return Interval(low, high)
