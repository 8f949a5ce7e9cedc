"""Where the model runs."""

import logging

import torch

from .errors import EupasError
from .settings import Device

log = logging.getLogger(__name__)

_ON_CPU = '--device cpu, or device="cpu" in Python'


def pick_device(name: Device) -> torch.device:
    if name == "cpu":
        return torch.device("cpu")
    if not torch.cuda.is_available():
        if name == "cuda":
            raise EupasError(f"torch {torch.__version__} finds no CUDA device. Use {_ON_CPU}.")
        return torch.device("cpu")
    if fault := _cuda_fault():
        if name == "cuda":
            raise EupasError(f"{fault} Or use {_ON_CPU}.")
        log.warning("Using the CPU. %s", fault)
        return torch.device("cpu")
    return torch.device("cuda")


def _cuda_fault() -> str | None:
    """Torch calls a card available even if it has no kernels for it, so this runs some."""
    try:
        ones = torch.ones(2, 2, device="cuda")
        (ones @ ones).sum().item()  # The product needs cuBLAS, and `item` waits for any error.
    except (RuntimeError, torch.cuda.DeferredCudaCallError) as error:
        reason = str(error).partition("\n")[0].rstrip(".")
        remedy = (
            "Install a build of torch that supports this card."
            if "no kernel image" in reason
            else "Check the card and its driver with nvidia-smi."
        )
        return f"torch {torch.__version__} cannot compute on the GPU: {reason}. {remedy}"
    return None
