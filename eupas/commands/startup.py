"""Quicker start-up for the commands that load torch."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def lasting_imports() -> Iterator[None]:
    """Keep the collector away from what is imported here: scanning it costs a second in all."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
