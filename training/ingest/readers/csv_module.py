"""A private instance of the standard library's CSV parser.

One cell may hold a polygon, and the limit on a cell's size in `csv` is the whole process's.
"""

from importlib.machinery import ModuleSpec
from importlib.util import find_spec, module_from_spec
from typing import Any, cast

from ..limits import MAX_ROW_CHARACTERS


def _load() -> Any:
    spec = cast(ModuleSpec, find_spec("_csv"))
    module = module_from_spec(spec)
    cast(Any, spec.loader).exec_module(module)
    module.field_size_limit(2 * MAX_ROW_CHARACTERS)
    return module


csv = _load()
