"""Ids as 64-bit numbers, so that millions of them take little memory."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eupas.model.arrays import Array

from ..parsing.text import distinct, is_absent, is_text, texts

_MAX_BYTES = 512
_PLACEHOLDERS = {"none", "unknown", "redacted"}


def id_text(column: pa.Array) -> pa.Array:
    """One spelling for an id, however its file types it. Empty where there is none."""
    if pa.types.is_integer(column.type):
        column = column.cast(pa.string())
    elif not is_text(column):
        column = pa.array(texts(column), pa.string())
    text = pc.utf8_trim_whitespace(column.fill_null(""))
    if pc.any(pc.ends_with(text, ".0")).as_py():
        text = pc.replace_substring_regex(text, r"^(\d+)\.0$", r"\1")
    worded = ~np.asarray(pc.match_substring_regex(text, "[0-9]"))
    words, codes = distinct(text.filter(worded))
    blank = worded.copy()
    blank[worded] = np.array([is_absent(w) or w.lower() in _PLACEHOLDERS for w in words])[codes]
    return pc.if_else(blank, "", text) if blank.any() else text


def hash_ids(parts: Sequence[pa.Array]) -> Array:
    """Of ids in one column of text or in several. Zero where all are empty."""
    hashes = np.zeros(len(parts[0]), dtype=np.uint64)
    for text in parts:
        _, offsets, data = (text := text.cast(pa.large_binary())).buffers()
        ends = np.frombuffer(offsets, np.int64)[text.offset : text.offset + len(text) + 1]
        padded = b"".join([data or b"", bytes(8)])
        words = np.ndarray(len(padded) - 7, "<u8", padded, strides=(1,))
        lengths, rows = np.diff(ends), np.arange(len(text))
        for start in range(0, min(lengths.max(initial=0), _MAX_BYTES), 8):
            rows = rows[lengths[rows] > start]
            unused = (64 - 8 * np.minimum(lengths[rows] - start, 8)).astype(np.uint64)
            hashes[rows] = mix(hashes[rows] ^ (words[ends[rows] + start] << unused))
        hashes = mix(hashes ^ lengths.astype(np.uint64))
    return hashes


def mix(numbers: Array) -> Array:
    """The last step of SplitMix64, which takes distinct numbers to distinct numbers."""
    numbers = (numbers ^ (numbers >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    numbers = (numbers ^ (numbers >> 27)) * np.uint64(0x94D049BB133111EB)
    return np.asarray(numbers ^ (numbers >> 31))
