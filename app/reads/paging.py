"""One page of a list of regions."""

from collections.abc import Sequence
from dataclasses import dataclass

from eupas.model.schemas.regions import Page


@dataclass(frozen=True)
class Window:
    offset: int
    limit: int

    def cut(self, rows: Sequence[int]) -> tuple[list[int], Page]:
        end = self.offset + self.limit
        page = Page(total=len(rows), next_offset=end if end < len(rows) else None)
        return list(rows[self.offset : end]), page
