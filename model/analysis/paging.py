"""Lists of regions, a page at a time."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from ..schemas.regions import Page

P = TypeVar("P", bound=Page)


def page_of(rows: Sequence[int], offset: int, limit: int) -> tuple[list[int], Page]:
    end = offset + limit
    page = Page(total=len(rows), next_offset=end if end < len(rows) else None)
    return list(rows[offset:end]), page


def every_page(page_at: Callable[[int], P]) -> Iterator[P]:
    offset: int | None = 0
    while offset is not None:
        page = page_at(offset)
        yield page
        offset = page.next_offset
