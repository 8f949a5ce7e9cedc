"""EUPAS: region embeddings, predictions and robustness reports for city analysts."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from eupas.client import Client
    from eupas.client_frames import to_frame
    from eupas.client_http import ApiError
    from model.errors import EupasError
    from model.questions.prediction import Edit
    from model.questions.robustness import FgsmRequest, NoiseRequest, PgdRequest, PushRequest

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

_HOMES = {
    "ApiError": "eupas.client_http",
    "Client": "eupas.client",
    "Edit": "model.questions.prediction",
    "EupasError": "model.errors",
    "to_frame": "eupas.client_frames",
}


def __getattr__(name: str) -> object:
    """Names load on first use, since the command line imports this package and must start fast."""
    if name not in __all__:
        raise AttributeError(f"module 'eupas' has no attribute {name!r}")
    return getattr(import_module(_HOMES.get(name, "model.questions.robustness")), name)
