"""The briefing's map: regions in a few shades, with numbered pins."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..arrays import Floats
from ..schemas.report import figure
from .outlines import SIZE, Outlines

SHADES = ("#f4f6dc", "#cfe8c0", "#8fcdb5", "#4aa0ad", "#2a6793", "#1d2f5c")
"""They darken steadily, so they keep their order in black and white."""
UNKNOWN = "#c4c8ca"
PIN = SIZE / 48
"""A pin's radius."""
OUTLINED = 30
"""More outlines would hide the shades."""
_SHARES = (0.25, 0.5, 0.75, 0.9, 0.97)


@dataclass(frozen=True)
class Shade:
    colour: str
    label: str
    path: str


@dataclass(frozen=True)
class Pin:
    place: list[float]
    label: list[float]
    """Beside the place if an earlier pin covers it."""


def shades(outlines: Outlines, values: Floats) -> list[Shade]:
    """The darkest hold the fewest regions, so that the extremes stand out. NaN is unknown."""
    known = values[~np.isnan(values)]
    low, high = known.min(), known.max()
    digits = 1 - int(np.floor(np.log10(np.ptp(np.quantile(known, [0.25, 0.9])) or high - low or 1)))
    breaks = np.unique(np.quantile(known, _SHARES).round(digits))
    breaks = breaks[(low < breaks) & (breaks < high)]
    steps = np.where(np.isnan(values), -1, np.searchsorted(breaks, values))
    colours = np.linspace(0, len(SHADES) - 1, len(breaks) + 1).round().astype(int)
    ends = [f"{end:,.{max(digits, 0)}f}" for end in (low, *breaks, high)]
    labels = [f"{a} to {b}" for a, b in pairwise(ends)] if low < high else [figure(low)]
    found = [
        Shade(SHADES[colour], label, path(outlines, np.flatnonzero(steps == step)))
        for step, (colour, label) in enumerate(zip(colours, labels, strict=True))
    ]
    unknown = path(outlines, np.flatnonzero(steps < 0))
    return [*found, Shade(UNKNOWN, "No records", unknown)] if unknown else found


def path(outlines: Outlines, rows: Iterable[int]) -> str:
    return "".join(outlines.paths[row] for row in rows)


def pins(outlines: Outlines, rows: Sequence[int]) -> list[Pin]:
    turns = np.arange(200)
    # A sunflower's spiral tries the nearest spots first.
    offsets = 0.6 * PIN * np.sqrt(turns)[:, None] * np.c_[np.cos(2.4 * turns), np.sin(2.4 * turns)]
    placed: list[Pin] = []
    for row in rows:
        spots = outlines.middle(row) + offsets
        taken = np.array([pin.label for pin in placed]).reshape(-1, 2)
        free = (np.linalg.norm(spots[:, None] - taken, axis=2) > 2.1 * PIN).all(1)
        placed.append(Pin(spots[0].round().tolist(), spots[free.argmax()].round().tolist()))
    return placed
