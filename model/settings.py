"""Every setting of a model, and the named configurations behind `--model`."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from .errors import EupasError, not_found, suggest

Device = Literal["auto", "cpu", "cuda"]
MAX_CLUSTERS = 200


class Settings(BaseModel):
    """The defaults are the `eupas` model. Greek letters are the EUPAS paper's."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    model: str = "eupas"
    seed: int = Field(0, ge=0, lt=2**32)
    epochs: int = Field(150, ge=1, le=100_000)
    learning_rate: float = Field(0.005, gt=0)
    one_cycle: bool = True

    encoder: Literal["eupas", "mvure"] = "eupas"
    dimensions: int = Field(96, ge=8, le=1024, multiple_of=4)
    neighbours: int = Field(10, ge=1, le=32)
    edge_ramp: float = Field(0.05, gt=0)
    """An edge's weight rises from 0 to 1 over this much similarity above the first one left out."""
    mix: float = Field(0.8, ge=0, le=1)
    """c, the weight of what attention brings from the other relations."""

    sigma: float = Field(0.01, ge=0)
    eta: float = Field(1.0, ge=0)
    psi: float = Field(1.0, ge=0)
    epsilon: float = Field(1.0, ge=0)
    tau: float = Field(4.0, gt=0)
    alpha: float = Field(0.5, ge=0, le=1)
    beta: float = Field(0.15, ge=0, le=1)
    mu: float = Field(1e-6, ge=0)
    summary_weight: float = Field(2.0, ge=0)

    augmentation: bool = True
    supervised: bool = True
    self_supervised: bool = True
    trickster: bool = True
    devcopy: bool = True
    joint_learning: bool = True
    """MVURE's attention and fusion across views."""
    mobility_only: bool = False
    """MVURE without its category tables."""

    resist_phantoms: bool = True
    """Thin flows and rare categories count for little, so that a few made-up records do too."""
    head: Literal["full", "counts", "embedding", "ridge"] = "full"
    """What the head sees. `ridge` is the papers': linear in the embedding and in the target."""
    defence: float = Field(0.04, ge=0, le=0.5)
    """The epsilon of the attack that the heads are trained under."""
    attacked_regions: int = Field(512, ge=0)
    """The heads of a larger city are only shrunk, since an attack on each takes long."""

    exact_regions: int = Field(1024, ge=16, le=4096)
    """Cities up to this size are handled exactly, and larger ones through samples of this size."""


class BaseSettings(BaseModel):
    """How a base is pretrained."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    seed: int = Field(0, ge=0, lt=2**32)
    steps: int = Field(1000, ge=1, le=1_000_000)


_PAPER: dict[str, Any] = {
    "epochs": 500,
    "learning_rate": 0.001,
    "one_cycle": False,
    "dimensions": 144,
    "edge_ramp": 1e-4,
    "summary_weight": 0.0,
    "resist_phantoms": False,
    "head": "ridge",
    "defence": 0.0,
}
_MVURE = _PAPER | {
    "encoder": "mvure",
    "epochs": 300,
    "learning_rate": 0.005,
    "dimensions": 96,
    "neighbours": 20,
}
ABLATIONS = ("augmentation", "supervised", "self-supervised", "trickster", "devcopy")

MODELS: dict[str, dict[str, Any]] = {
    "eupas": {},
    "eupas-paper": _PAPER,
    **{
        f"{name}-no-{module}": base | {module.replace("-", "_"): False}
        for name, base in (("eupas", {}), ("eupas-paper", _PAPER))
        for module in ABLATIONS
    },
    "mvure": _MVURE,
    "mvure-no-j": _MVURE | {"joint_learning": False},
    "mvure-mob": _MVURE | {"mobility_only": True},
}


def settings_for(model: str = "eupas", /, **overrides: Any) -> Settings:
    """A named configuration. An override of None leaves its setting as it is."""
    if model not in MODELS:
        raise not_found("model", model, MODELS)
    given = {name: value for name, value in overrides.items() if value is not None}
    try:
        return Settings.model_validate(MODELS[model] | given | {"model": model})
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0])
        unknown = fault["type"] == "extra_forbidden"
        advice = suggest(name, Settings.model_fields) if unknown else f"{fault['msg']}."
        raise EupasError(f"Cannot set {name} to {fault['input']}. {advice}") from None
