"""A section, from before its rows are read to after."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from ..scan.query import Query
from ..tally import Tally

Result = TypeVar("Result")


@dataclass(frozen=True)
class Plan(Generic[Result]):
    query: Query | None
    """None for a section that reads its source itself."""
    finish: Callable[[Tally], Result]
    """Makes the section's part of the city from its sums, and adds its notes to the tally."""
    by_column: Mapping[str, Query] = field(default_factory=dict)
    """Further queries of the same rows. The report takes only their unreadable cells."""
