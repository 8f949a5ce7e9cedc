"""Slow imports, put off until they are needed."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_IMPORTING = threading.RLock()


@contextmanager
def importing() -> Iterator[None]:
    """One thread at a time, and with Ctrl-C held back to the end.

    Torch cannot be imported again after half an import, so a notebook would have to be restarted.
    """
    with _IMPORTING, _interrupts_held():
        yield


@contextmanager
def _interrupts_held() -> Iterator[None]:
    in_main = threading.current_thread() is threading.main_thread()
    if not (in_main and callable(handler := signal.getsignal(signal.SIGINT))):
        yield
        return
    held = []
    signal.signal(signal.SIGINT, lambda *arguments: held.append(arguments))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
    if held:
        handler(*held[0])
