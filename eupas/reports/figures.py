"""The geometry of the report's two figures, in SVG coordinates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from eupas.model.data.city import City
from eupas.model.pages.outlines import Outlines

MAX_MAPPED = 10_000
"""Past this, regions are smaller than a pixel or two and the file is too large to send."""
SHADES = ("#fbf0dc", "#f6d39c", "#eda762", "#d9753b", "#ad4727", "#702a20")


@dataclass(frozen=True)
class Curve:
    """Positions run from 0 to 1 along each axis."""

    points: list[tuple[float, float]]
    right: float
    top: float


def outlines(city: City) -> Outlines | None:
    return Outlines.of(city.geography) if city.geography and len(city) <= MAX_MAPPED else None


def shade(shifts: Mapping[str, float]) -> tuple[dict[str, str], float]:
    """Each region's colour, in equal steps from no shift up to the largest, and that shift."""
    most = max(map(abs, shifts.values()))
    step = (most or 1) / len(SHADES)
    return {i: SHADES[min(int(abs(s) / step), len(SHADES) - 1)] for i, s in shifts.items()}, most


def curve(xs: Sequence[float], ys: Sequence[float]) -> Curve:
    right, top = _round_up(max(xs) or 1), _round_up(max(ys) or 1)
    return Curve([(x / right, y / top) for x, y in zip(xs, ys, strict=True)], right, top)


def _round_up(value: float) -> float:
    """The next number whose quarters are round."""
    power = 10 ** np.floor(np.log10(value))
    return float(next(m * power for m in (1, 1.2, 1.6, 2, 3, 4, 6, 8, 10) if m * power >= value))
