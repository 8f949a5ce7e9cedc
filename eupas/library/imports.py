"""Slow imports, put off until they are needed."""

import re
import signal
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import cast

_IMPORTING = threading.RLock()


@contextmanager
def importing() -> Iterator[None]:
    """One thread at a time, and with Ctrl-C held back to the end.

    Torch cannot be imported again after half an import, so a notebook would have to be restarted.
    """
    with _IMPORTING, _interrupts_held(), _without_advice_on_widgets():
        yield


@contextmanager
def _without_advice_on_widgets() -> Iterator[None]:
    """Torch imports tqdm, which warns in a notebook that has no ipywidgets."""
    if "ipykernel" not in sys.modules or "tqdm.auto" in sys.modules:
        yield
        return
    # `catch_warnings` would also undo the filters that the imported packages add.
    entry = ("ignore", re.compile("IProgress not found"), Warning, None, 0)
    cast(list[object], warnings.filters).insert(0, entry)
    try:
        yield
    finally:
        with suppress(ValueError):
            cast(list[object], warnings.filters).remove(entry)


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
