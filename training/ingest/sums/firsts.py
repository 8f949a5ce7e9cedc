"""One row for each id, whatever the order of the rows."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from eupas.model.arrays import Array, Floats, Ints

_BUCKETS = 16
"""Each is sorted alone, so sorting takes a small part of the memory."""


class Firsts(NamedTuple):
    ids: Array
    keys: Ints
    """The least among the id's rows."""
    varied: Array
    """Whether its rows have other keys too."""
    amounts: Floats
    """The greatest among its rows. Empty where rows have none."""


class FirstRows:
    def __init__(self) -> None:
        self._buckets: list[list[Firsts]] = [[] for _ in range(_BUCKETS)]

    def add(self, ids: Array, keys: Ints, amounts: Floats | None = None) -> None:
        numbers = (ids % _BUCKETS).astype(np.uint8)
        for number, bucket in enumerate(self._buckets):
            if len(rows := np.flatnonzero(numbers == number)):
                some = np.empty(0) if amounts is None else amounts[rows]
                bucket.append(Firsts(ids[rows], keys[rows], np.zeros(len(rows), bool), some))
                if sum(len(part.ids) for part in bucket[1:]) > len(bucket[0].ids):
                    bucket[:] = [merged(bucket)]

    def drain(self) -> Iterator[Firsts]:
        for bucket in filter(None, self._buckets):
            yield merged(bucket)
            bucket.clear()


def merged(parts: list[Firsts]) -> Firsts:
    ids, keys, varied, amounts = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(ids)
    ids, keys = ids[order], keys[order]
    starts = np.flatnonzero(np.append(True, ids[1:] != ids[:-1]))
    least, most = np.minimum.reduceat(keys, starts), np.maximum.reduceat(keys, starts)
    return Firsts(
        ids[starts],
        least,
        np.logical_or.reduceat(varied[order], starts) | (least < most),
        np.maximum.reduceat(amounts[order], starts) if len(amounts) else amounts,
    )
