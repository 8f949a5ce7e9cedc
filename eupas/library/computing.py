"""Torch as the model needs it, whatever the caller's own code has set."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def with_gradients() -> Iterator[None]:
    """Training, explanations and attacks need them. These modes hold for one thread alone."""
    import torch

    with torch.inference_mode(False), torch.enable_grad():
        yield
