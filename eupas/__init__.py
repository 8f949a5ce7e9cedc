"""EUPAS: forecasts, predictions and robustness reports for each region of a city.

city = eupas.build(regions=tracts, targets={"robbery": robberies})
model = eupas.train(city)
eupas.to_frame(model.forecast("robbery", horizon=3))
"""

import logging
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from eupas.client.client import Client
    from eupas.client.frames import to_frame
    from eupas.client.http import ApiError
    from eupas.library.base import Base, load_base, pretrain
    from eupas.library.building import build
    from eupas.library.city import City, fetch, generate, load_city
    from eupas.library.model import Model, load
    from eupas.library.plots import plot_attack, plot_backtest, plot_history
    from eupas.library.training import train
    from eupas.model.errors import ArgumentError, EupasError, NotFoundError
    from eupas.model.schemas.certificate import CertifyRequest
    from eupas.model.schemas.prediction import Edit
    from eupas.model.schemas.records import RecordsRequest
    from eupas.model.schemas.robustness import FgsmRequest, NoiseRequest, PgdRequest, PushRequest

__all__ = [
    "ApiError",
    "ArgumentError",
    "Base",
    "CertifyRequest",
    "City",
    "Client",
    "Edit",
    "EupasError",
    "FgsmRequest",
    "Model",
    "NoiseRequest",
    "NotFoundError",
    "PgdRequest",
    "PushRequest",
    "RecordsRequest",
    "build",
    "fetch",
    "generate",
    "load",
    "load_base",
    "load_city",
    "plot_attack",
    "plot_backtest",
    "plot_history",
    "pretrain",
    "to_frame",
    "train",
]

_MODULES = {
    "client.client": ("Client",),
    "client.frames": ("to_frame",),
    "client.http": ("ApiError",),
    "library.base": ("Base", "load_base", "pretrain"),
    "library.building": ("build",),
    "library.city": ("City", "fetch", "generate", "load_city"),
    "library.model": ("Model", "load"),
    "library.plots": ("plot_attack", "plot_backtest", "plot_history"),
    "library.training": ("train",),
    "model.errors": ("ArgumentError", "EupasError", "NotFoundError"),
    "model.schemas.certificate": ("CertifyRequest",),
    "model.schemas.prediction": ("Edit",),
    "model.schemas.records": ("RecordsRequest",),
    "model.schemas.robustness": ("FgsmRequest", "NoiseRequest", "PgdRequest", "PushRequest"),
}

# Or Python would print the warnings in a program that has set up no logging.
logging.getLogger(__name__).addHandler(logging.NullHandler())


def __dir__() -> list[str]:
    return [*__all__, *(name for name in globals() if name.startswith("__"))]


if not TYPE_CHECKING:  # A checker that saw it would accept any name.

    def __getattr__(name: str) -> object:
        """Names load on first use, since the command line imports this and must start fast."""
        from eupas.library.imports import importing

        for module, names in _MODULES.items():
            if name in names:
                with importing():
                    globals()[name] = getattr(import_module(f"eupas.{module}"), name)
                return globals()[name]
        raise AttributeError(f"module 'eupas' has no attribute {name!r}")
