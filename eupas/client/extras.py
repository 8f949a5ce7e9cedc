"""Packages that only some functions need."""

from importlib import import_module
from typing import Any

from eupas.model.errors import EupasError


def optional(module: str, purpose: str) -> Any:
    package = module.partition(".")[0]
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        if error.name not in (package, module):
            raise
        raise EupasError(f"{purpose} need {package}. Run `pip install {package}`.") from None
