"""Progress bars, for a notebook and for a terminal. Elsewhere nothing is shown."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from html import escape
from typing import Any

from eupas.model.errors import ArgumentError

Advance = Callable[[float], None]
Progress = bool | Advance
"""Whether to show a bar, or a function that hears the share done in its place."""

_REDRAW_SECONDS = 0.25


def check_progress(progress: object) -> None:
    if not (isinstance(progress, bool) or callable(progress)):
        raise ArgumentError("progress: Give True, False, or a function that takes a fraction.")


@contextmanager
def showing(progress: Progress, label: str, after: float = 0) -> Iterator[Advance]:
    """The bar appears once the work has taken `after` seconds, and is gone when it ends."""
    check_progress(progress)
    if not isinstance(progress, bool):
        yield progress
        return
    with ExitStack() as stack:
        due = time.monotonic() + after
        bar: Advance | None = None

        def advance(fraction: float) -> None:
            nonlocal bar, due
            if progress and time.monotonic() >= due:
                bar = bar or stack.enter_context(_bar(label))
                bar(fraction)
                due = time.monotonic() + _REDRAW_SECONDS

        advance(0)
        yield advance


def _bar(label: str) -> AbstractContextManager[Advance]:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return _in_notebook(label) if hasattr(shell, "kernel") else _TERMINAL.bar(label)


@contextmanager
def _in_notebook(label: str) -> Iterator[Advance]:
    """HTML's own element, since rich and tqdm need ipywidgets there."""

    def drawn(fraction: float) -> dict[str, str]:
        bar = f'<progress value="{fraction:.3f}"></progress> {fraction:.0%}'
        return {
            "text/plain": f"{label} {fraction:.0%}",
            "text/html": f'<div class="tex2jax_ignore mathjax_ignore">{escape(label)} {bar}</div>',
        }

    handle = sys.modules["IPython.display"].display(drawn(0), raw=True, display_id=True)
    try:
        yield lambda fraction: handle.update(drawn(fraction), raw=True)
    finally:
        handle.update({"text/plain": "", "text/html": ""}, raw=True)


class _Terminal:
    """Bars from several threads share one display, or each would draw over the others."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._display: Any = None

    @contextmanager
    def bar(self, label: str) -> Iterator[Advance]:
        with self._lock:
            display = self._display = self._display or _display()
            task = display.add_task(label, total=1.0)
        try:
            with self._lock:
                display.start()
            yield lambda fraction: display.update(task, completed=fraction)
        finally:
            with self._lock:
                display.remove_task(task)
                if not display.tasks:
                    self._display = None
                    display.live.stop()


def _display() -> Any:
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True, force_jupyter=False)
    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        console=console,
        disable=not console.is_interactive,
        transient=True,
        refresh_per_second=1 / _REDRAW_SECONDS,
        # The process's streams are the caller's.
        redirect_stdout=False,
        redirect_stderr=False,
    )


_TERMINAL = _Terminal()
