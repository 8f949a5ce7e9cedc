"""The build report, as stored with the city and as printed."""

from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import BaseModel

from eupas.model.schemas.summary import Summarised


class Repeated(BaseModel, frozen=True):
    value: str
    rows: int


class InputReport(BaseModel, frozen=True):
    """`placed`, `missing`, `outside`, `filtered` and `repeated` add up to `rows`."""

    rows: int
    placed: int
    missing: int
    outside: int
    filtered: int | None = None
    repeated: int | None = None
    files: list[str]
    unmatched: list[Repeated]
    notes: list[str]


class Report(Summarised, BaseModel, frozen=True):
    regions: int
    inputs: dict[str, InputReport]
    merged: list[str]
    repaired: list[str]
    isolated: list[str]
    empty: list[str]
    notes: list[str]

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(exclude_none=True)

    def about_regions(self) -> Iterator[str]:
        for label, ids in (
            ("merged from several rows", self.merged),
            ("repaired", self.repaired),
            ("isolated (no neighbour)", self.isolated),
            ("empty (no trips or places)", self.empty),
        ):
            if ids:
                yield f"{len(ids):,} {label}: {listed(ids)}"
        yield from self.notes

    def lines(self) -> Iterator[str]:
        yield f"{self.regions:,} regions"
        yield from (f"  {note}" for note in self.about_regions())
        if not self.inputs:
            return
        width = max(map(len, self.inputs))
        parts = ["rows", "placed", "missing", "outside", "filtered"]
        if any(entry.repeated is not None for entry in self.inputs.values()):
            parts.append("repeated")
        yield ""
        yield " " * width + "".join(f"{part:>13}" for part in parts)
        for name, entry in self.inputs.items():
            yield name.ljust(width) + "".join(f"{getattr(entry, p) or 0:>13,}" for p in parts)
        yield ""
        yield from self.about_inputs()

    def about_inputs(self) -> Iterator[str]:
        for name, entry in self.inputs.items():
            if entry.unmatched:
                ids = [f"{id_.value!r} ({id_.rows:,})" for id_ in entry.unmatched]
                yield f"{name}: Commonest ids that match no region: {listed(ids)}."
            yield from (f"{name}: {note}" for note in entry.notes)


def listed(texts: Sequence[str], most: int = 10) -> str:
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more
