"""What the commands show while they work."""

from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Column, Table

from eupas.model.data.city import City

# Names come from users' files, so brackets and colons in them must stay text.
console = Console(markup=False, emoji=False, highlight=False)


def table_of(labels: Sequence[str], figures: Sequence[str]) -> Table:
    """An empty table with these headings: text to the left, and figures to the right."""
    columns = (Column(heading, justify="right") for heading in figures)
    return Table(*labels, *columns, box=box.SIMPLE_HEAD, show_edge=False)


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 1000 else f"{value:.4g}"


def print_caveat(city: City) -> None:
    if city.synthetic:
        console.print("This city is synthetic: its figures say nothing about real accuracy.")
