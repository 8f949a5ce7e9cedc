"""Shapely's shapes as an Arrow column, with no trip through WKB."""

from typing import Any

import numpy as np
import pyarrow as pa
import shapely

from eupas.model.arrays import Array


class _Shape(pa.ExtensionScalar):  # type: ignore[misc]
    def as_py(self, **options: Any) -> Any:
        return None if self.value is None else self.type.shapes[self.value.as_py()]


class HeldShapes(pa.ExtensionType):  # type: ignore[misc]
    """The cells are positions in `shapes`. Arrow holds a type weakly, so its maker must keep it."""

    def __init__(self, shapes: Array) -> None:
        self.shapes = shapes
        super().__init__(pa.int64(), "eupas.shapes")

    def __arrow_ext_serialize__(self) -> bytes:
        return b""

    def __arrow_ext_scalar_class__(self) -> type:
        return _Shape

    def __eq__(self, other: object) -> bool:
        return self is other

    def __hash__(self) -> int:
        return id(self)

    def column(self, rows: slice) -> pa.Array:
        positions = np.arange(*rows.indices(len(self.shapes)))
        return self.wrap_array(pa.array(positions, mask=shapely.is_missing(self.shapes[rows])))

    def shapes_of(self, column: pa.Array) -> Array:
        """A new array, with None for a null."""
        found: Array = self.shapes[column.storage.fill_null(0).to_numpy()]
        if column.null_count:
            found[np.asarray(column.is_null())] = None
        return found
