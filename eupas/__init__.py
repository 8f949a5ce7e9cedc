"""EUPAS: region embeddings, predictions and robustness reports for city analysts."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from eupas.client.client import Client
    from eupas.client.frames import to_frame
    from eupas.client.http import ApiError
    from eupas.model.errors import EupasError
    from eupas.model.schemas.prediction import Edit
    from eupas.model.schemas.robustness import FgsmRequest, NoiseRequest, PgdRequest, PushRequest

__all__ = [
    "ApiError",
    "Client",
    "Edit",
    "EupasError",
    "FgsmRequest",
    "NoiseRequest",
    "PgdRequest",
    "PushRequest",
    "to_frame",
]

_MODULES = {
    "ApiError": "eupas.client.http",
    "Client": "eupas.client.client",
    "Edit": "eupas.model.schemas.prediction",
    "EupasError": "eupas.model.errors",
    "to_frame": "eupas.client.frames",
}


def __getattr__(name: str) -> object:
    """Names load on first use, since the command line imports this package and must start fast."""
    if name not in __all__:
        raise AttributeError(f"module 'eupas' has no attribute {name!r}")
    return getattr(import_module(_MODULES.get(name, "eupas.model.schemas.robustness")), name)
