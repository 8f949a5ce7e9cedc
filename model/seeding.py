"""Initial weights from a seed of their own, without a touch of torch's global generator."""

from collections.abc import Callable
from typing import Any

import torch
from torch.nn import init
from torch.overrides import TorchFunctionMode

_DRAWS = {torch.randn, torch.Tensor.uniform_, init.uniform_, init.kaiming_uniform_}


class SeededLayers(TorchFunctionMode):
    """Layers take no generator. Unlike `fork_rng`, a mode holds for its own thread alone."""

    def __init__(self, seed: int) -> None:
        super().__init__()
        self._generator = torch.Generator().manual_seed(seed)

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        if func in _DRAWS and kwargs.get("generator") is None:
            kwargs = {**kwargs, "generator": self._generator}
        return func(*args, **kwargs)
