"""Columns of figures as the rows of an answer."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ..arrays import Array


def as_rows(columns: Mapping[str, Array]) -> Iterator[dict[str, Any]]:
    """A number that is not finite becomes None."""
    lists = [
        (np.where(np.isfinite(v), v.astype(object), np.array(None)) if v.dtype == float else v)
        for v in columns.values()
    ]
    for row in zip(*(values.tolist() for values in lists), strict=True):
        yield dict(zip(columns, row, strict=True))
