"""What the build needs of anything that holds rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from ..parsing.text import bare
from ..readers.sheet import Sheet

if TYPE_CHECKING:
    from ..spec import ReadOptions


@dataclass(frozen=True)
class Selection:
    """The sheets that a section reads from one part of a source."""

    sheets: list[Sheet]
    skipped: list[str] = field(default_factory=list)
    """The part's other sheets, layers and tables."""
    rivals: list[str] = field(default_factory=list)
    """With no column to go by, a `member` for these sheets and for each table like them."""


class Part(Protocol):
    """An open file or table. Sections may want different sheets of it, or different headers."""

    def select(
        self, columns: Sequence[str], prefer_shapes: bool = False, summed: Sequence[str] = ()
    ) -> Selection: ...


@runtime_checkable
class Source(Protocol):
    """Sections whose sources are equal, and are read with equal options, share one scan."""

    def sizes(self) -> list[int]:
        """Each part's bytes, which weigh it on the progress bar. Refuses a missing source."""

    def open(self, options: "ReadOptions") -> Iterator[Part]: ...


def renamed(sheet: Sheet, names: Mapping[str, str]) -> Sheet:
    new = {bare(old): name for old, name in names.items()}
    return replace(sheet, columns=tuple(new.get(bare(c), c) for c in sheet.columns))
