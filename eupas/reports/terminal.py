"""What the commands show while they work."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.markup import escape
from rich.progress import Progress

# Names come from users' files, so brackets and colons in them must stay text.
console = Console(markup=False, emoji=False, highlight=False)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """A bar on standard error, and a function that moves it to a fraction between 0 and 1."""
    with Progress(console=Console(stderr=True), refresh_per_second=4) as bar:
        task = bar.add_task(escape(label), total=1.0)
        yield lambda fraction: bar.update(task, completed=fraction)
