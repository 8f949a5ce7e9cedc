"""Where the model runs."""

import torch

from .errors import EupasError
from .settings import Device


def pick_device(name: Device) -> torch.device:
    if name == "cpu":
        return torch.device("cpu")
    if torch.cuda.is_available():
        return torch.device("cuda")
    if name == "cuda":
        raise EupasError(f"torch {torch.__version__} finds no CUDA device. Use --device cpu.")
    return torch.device("cpu")
