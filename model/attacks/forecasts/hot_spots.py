"""How few false reports put a region on the hot-spot list, or take it off.

A hot spot passes two tests over its neighbourhood: one of the sum of the densities, and one of the
sum of their square roots. Each placement does the most against one of them.
"""

from collections import Counter
from functools import partial

import numpy as np

from ...arrays import Array, Floats, Ints
from ...data.city import City
from ...forecast.discoveries import FALSE_DISCOVERY_RATE
from ...forecast.hot_spots import LEAST_Z, HotSpots, Neighbourhoods
from ...forecast.windows import Window, window_sums
from ...schemas.base import Progress, reported
from ...schemas.report import Flip, HotSpotFlips
from ...schemas.trends import Span
from .placements import Placement, batch, emptying, fewest_reports
from .wording import hot_spot_summary


def hot_spot_flips(
    city: City, target: str, chosen: Array, nearest: int, progress: Progress
) -> HotSpotFlips | None:
    """For the `nearest` on each side of the threshold. Only the regions in `chosen` [N] change."""
    history, known = city.histories[target], np.flatnonzero(~np.isnan(city.targets[target]))
    if not nearest or not (places := Neighbourhoods.of(city, known)).exist:
        return None
    length, free = Window.of(history, None).length, chosen[known]
    counts = window_sums(history.counts, np.array(len(history)), length)[known]
    clean = places.judge(counts)
    on: list[Flip] = []
    off: list[Flip] = []
    for row in reported(_nearest(clean, free, nearest), progress):
        listed = bool(clean.hot[row])
        placements = (_taking_off if listed else _putting_on)(places, counts, row, free)
        placement, reports = fewest_reports(
            placements, partial(_flips, places, counts, row, listed)
        )
        changes = _changes(placement.rows(reports or 0))
        (off if listed else on).append(
            Flip(
                region_id=city.ids[known[row]],
                reports=reports,
                changes={city.ids[known[at]]: placement.sign * n for at, n in changes},
            )
        )
    for flips in (on, off):
        flips.sort(key=lambda flip: flip.reports or np.inf)
    listed_count = int(clean.hot.sum())
    return HotSpotFlips(
        recent=Span.of(history, length),
        listed=listed_count,
        on=on,
        off=off,
        summary=hot_spot_summary(city, listed_count, on, off),
    )


def _nearest(clean: HotSpots, free: Array, count: int) -> list[int]:
    """Each side's regions with the least margin in whichever of the two tests decides them."""
    from scipy.special import ndtri

    n = len(clean.hot)
    level = FALSE_DISCOVERY_RATE * (clean.hot.sum() + ~clean.hot) / n
    roots = ndtri(level) - ndtri(clean.p_value.clip(1e-15, 1 - 1e-15))
    distance = np.nan_to_num(abs(np.minimum(roots, clean.z - LEAST_Z)), nan=np.inf)
    order = np.argsort(distance, kind="stable")
    sides = (free & ~clean.hot, free & clean.hot)
    return [row for side in sides for row in order[side[order]][:count].tolist()]


def _flips(
    places: Neighbourhoods, counts: Floats, row: int, listed: bool, how: Placement, reports: int
) -> bool:
    return places.is_hot(counts + how.change(reports, len(counts)), row) != listed


def _putting_on(places: Neighbourhoods, counts: Floats, row: int, free: Array) -> list[Placement]:
    """Only the regions in the mask `free` may change."""
    rows = places.members(row)
    rows = rows[free[rows]]
    areas = places.areas[rows]
    spread = Placement(partial(_spread, rows, counts[rows].clip(0), areas), 1)
    return [spread, batch(rows[areas.argmin()])]


def _taking_off(places: Neighbourhoods, counts: Floats, row: int, free: Array) -> list[Placement]:
    members = places.members(row)
    rows = members[free[members]]
    areas, held = places.areas[rows], counts[rows]
    # Emptying a region takes 1 / sqrt(area * count) off the roots for each of its reports.
    orders = [np.argsort(key, kind="stable") for key in (areas * held, areas)]
    found = [emptying(rows[order], held[order]) for order in orders]
    outside = np.setdiff1d(np.flatnonzero(free), members)
    if len(outside):
        # One huge density elsewhere widens the spread against which every z is measured.
        density = (counts[outside].clip(0) + counts[members].clip(0).sum()) / places.areas[outside]
        found.append(batch(outside[density.argmax()]))
    return found


def _spread(rows: Ints, counts: Floats, areas: Floats, reports: int) -> Ints:
    """Each goes where it adds most to the square root of a density."""
    roots = np.sqrt(counts[:, None] + np.arange(reports + 1))
    gains = np.diff(roots) / np.sqrt(areas)[:, None]
    return rows[np.argsort(-gains, axis=None, kind="stable")[:reports] // max(reports, 1)]


def _changes(rows: Ints) -> list[tuple[int, int]]:
    """The reports in each region, in the order of the last that each got."""
    return list(Counter(rows[::-1].tolist()).items())[::-1]
