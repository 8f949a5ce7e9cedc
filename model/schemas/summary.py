"""A few facts and tables that stand for an object in a notebook, as HTML and as plain text."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import singledispatch
from html import escape
from typing import Any

_MOST_LINES = 12

Row = Mapping[str, str]
"""Cells by their heading. The first names the row."""


@dataclass(frozen=True)
class Summary:
    """All of it is plain text, which users' names may be part of."""

    title: str
    facts: Mapping[str, str] = field(default_factory=dict)
    tables: Sequence[Sequence[Row]] = ()
    notes: Sequence[str] = ()

    def html(self) -> str:
        def line(cells: Sequence[str], tag: str, aligned: str = "right") -> str:
            sides = ["left", *[aligned] * len(cells)]
            each = zip(sides, map(_escaped, cells), strict=False)
            return (
                f"<tr>{''.join(f'<{tag} style=text-align:{s}>{c}</{tag}>' for s, c in each)}</tr>"
            )

        parts = [f"<p><b>{_escaped(self.title)}</b></p>"]
        if self.facts:
            facts = "".join(line(fact, "td", "left") for fact in self.facts.items())
            parts.append(f"<table>{facts}</table>")
        for head, *rows in self._grids():
            body = "".join(line(row, "td") for row in rows)
            parts.append(f"<table><thead>{line(head, 'th')}</thead><tbody>{body}</tbody></table>")
        parts += [f"<p>{_escaped(note)}</p>" for note in _first(self.notes)]
        # The classes keep MathJax from setting what lies between two dollar signs.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'

    def text(self) -> str:
        lines = [self.title, *(f"{label}: {value}" for label, value in self.facts.items())]
        for grid in self._grids():
            first, *widths = (max(map(len, column)) for column in zip(*grid, strict=True))
            lines.append("")
            for label, *cells in grid:
                lines.append("  ".join([label.ljust(first), *map(str.rjust, cells, widths)]))
        lines += ["", *_first(self.notes)] if self.notes else []
        return "\n".join(map(printable, lines))

    def _grids(self) -> Iterator[list[list[str]]]:
        """Each table with its headings, less the columns that are blank throughout."""
        for rows in filter(None, self.tables):
            shown = rows[:_MOST_LINES]
            head = [h for h in dict.fromkeys(h for row in shown for h in row) if _used(h, shown)]
            grid = [head, *([row.get(h, "") for h in head] for row in shown)]
            if len(rows) > len(shown):
                grid.append([f"and {len(rows) - len(shown):,} more", *[""] * (len(head) - 1)])
            yield grid


def _used(heading: str, rows: Sequence[Row]) -> bool:
    return heading == next(iter(rows[0])) or any(row.get(heading) for row in rows)


def _first(notes: Sequence[str]) -> list[str]:
    more = len(notes) - _MOST_LINES
    return [*notes[:_MOST_LINES], *([f"And {more:,} more."] if more > 0 else [])]


def printable(text: str) -> str:
    return "".join(c if c.isprintable() else " " for c in text).rstrip()


def _escaped(text: str) -> str:
    return escape(printable(text))


@singledispatch
def summary_of(value: object) -> Summary | None:
    """The library registers a function for each type that has a summary."""
    return None


class Summarised:
    """IPython's two hooks."""

    __slots__ = ()

    def _repr_html_(self) -> str | None:
        summary = summary_of(self)
        return summary.html() if summary else None

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        summary = summary_of(self)
        printer.text(summary.text() if summary else repr(self))
