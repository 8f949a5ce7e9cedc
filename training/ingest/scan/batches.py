"""A sheet's batches, as a scan takes them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby, islice

import pyarrow as pa

from eupas.model.errors import EupasError

from ..readers.sheet import Batch, Sheet

Rows = tuple[pa.RecordBatch, Batch]


def read_with(sheet: Sheet, needed: Sequence[str], optional: Sequence[str]) -> Iterator[Rows]:
    """A fault in a column that no section names, such as its encoding, must not stop the build."""
    done = 0
    if optional:
        with suppress(EupasError):
            for both in sheet.batches([*needed, *optional]):
                done += 1
                yield both
            return
    yield from islice(sheet.batches(needed), done, None)


def joined(batches: Iterator[Rows], rows: int) -> Iterator[Rows]:
    """Batches of at least so many rows, but for the last."""
    for _, alike in groupby(batches, lambda both: both[0].schema):
        held: list[Rows] = []
        for both in alike:
            held.append(both)
            if sum(len(some) for some, _ in held) >= rows:
                yield _concatenated(held)
                held = []
        if held:
            yield _concatenated(held)


def _concatenated(held: list[Rows]) -> Rows:
    if len(held) == 1:
        return held[0]
    malformed = [line for _, batch in held for line in batch.malformed]
    return pa.concat_batches([rows for rows, _ in held]), replace(held[-1][1], malformed=malformed)
