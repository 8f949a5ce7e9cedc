"""Benchmarks print Markdown, ready for the manual."""

from collections.abc import Iterable, Mapping


def print_table(corner: str, columns: Iterable[str], rows: Mapping[str, Iterable[str]]) -> None:
    headings = list(columns)
    print(f"\n| {corner} | {' | '.join(headings)} |\n|---|{'---:|' * len(headings)}")
    for label, cells in rows.items():
        print(f"| {label} | {' | '.join(cells)} |", flush=True)
