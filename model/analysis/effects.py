"""Each category's association with a target, by a weighted regression over the known regions.

The heads shrink their coefficients and share them among categories that go together. That
predicts well, but would credit a category that only keeps company with a real one.
"""

from weakref import WeakKeyDictionary

import numpy as np

from ..arrays import Array, Floats
from ..data.city import ATTRIBUTES, City
from ..data.neighbours import neighbour_matrix
from ..data.profiles import Profiles
from ..schemas.effects import Effect, Effects, EffectsRequest
from ..schemas.prediction import ASSOCIATION
from ..storage.checkpoint import Checkpoint

_LEVEL = 0.9
_LEAST_REGIONS = 8
"""That differ from a category's usual value. With fewer, its standard error cannot be trusted."""
_MOST_CATEGORIES, _MOST_REGIONS = 300, 20_000
_POWERS = (1.0, 0.5, 0.1)
_POWER_REGIONS = 4_000
"""Enough to choose among those, which takes a fit for each."""
_FOUND: WeakKeyDictionary[Checkpoint, dict[str, Effects]] = WeakKeyDictionary()
"""Every explanation reads them, and they take longer than the rest of it."""


def effects(checkpoint: Checkpoint, request: EffectsRequest) -> Effects:
    request.check(checkpoint.city)
    found = _FOUND.setdefault(checkpoint, {})
    if request.target not in found:
        found[request.target] = _estimated(checkpoint, request)
    return found[request.target]


def _estimated(checkpoint: Checkpoint, request: EffectsRequest) -> Effects:
    from scipy.special import stdtrit

    city, deviation = checkpoint.city, checkpoint.of_target(request.target).deviation
    y, profiles = city.targets[request.target], Profiles.of(city)
    rows = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(y)))[:_MOST_REGIONS]
    counts = profiles.counts[rows]
    varied = (counts != np.median(counts, 0)).sum(0)
    kept = np.sort(np.argsort(-varied, stable=True)[:_MOST_CATEGORIES])
    kept = kept[varied[kept] >= _LEAST_REGIONS]
    tables = np.array([profiles.columns[c][0] for c in kept], dtype=str)
    # The powers suit counts, and an attribute's own unit may be of any size.
    unit = np.where((tables == ATTRIBUTES) & bool(city.attributes), counts[:, kept].std(0) / 4, 1)
    spread, counts = counts[:, kept].std(0), counts[:, kept] / unit
    # The floor keeps a few regions that the model is very sure of from deciding everything.
    weight = 1 / np.hypot(deviation[rows], deviation[rows].mean() / 2 + 1e-30)[:, None]
    controls, target = weight * _position_basis(city, rows), weight[:, 0] * y[rows]
    few = slice(_POWER_REGIONS)
    powers = _best_powers(counts[few], tables, weight[few], controls[few], target[few])
    x = weight * _bent(counts, powers)
    slope, scores, freedom = _partial_slopes(x, controls, target)
    near = neighbour_matrix(city)[rows][:, rows]
    variance = np.square(scores).sum(0) + (scores * (near @ scores)).sum(0).clip(0)
    usable = np.flatnonzero(np.isfinite(slope))
    margin = np.sqrt(variance) * stdtrit(freedom, (1 + _LEVEL ** (1 / max(len(usable), 1))) / 2)
    one_more = (_bent(counts + 1, powers) - _bent(counts, powers)).mean(0) / unit
    slope, margin = one_more * slope, one_more * margin
    found = [_effect(profiles.columns[kept[c]], slope[c], margin[c], spread[c]) for c in usable]
    return Effects(
        target=request.target,
        effects=sorted(found, key=lambda e: (e.direction == "none", -abs(e.effect) * e.spread)),
        left_out=len(profiles.columns) - len(found),
        note=ASSOCIATION,
    )


def _effect(column: tuple[str, str], effect: float, margin: float, spread: float) -> Effect:
    return Effect(
        table=column[0],
        category=column[1],
        effect=effect,
        lower=effect - margin,
        upper=effect + margin,
        direction="up" if effect > margin else "down" if effect < -margin else "none",
        spread=spread,
    )


def _bent(counts: Floats, powers: Floats) -> Floats:
    return np.asarray(np.sign(counts) * ((abs(counts) + 1) ** powers - 1))


def _best_powers(
    counts: Floats, tables: Array, weight: Floats, controls: Floats, target: Floats
) -> Floats:
    """[F], one power for all the categories of an input: whichever leaves the least error."""
    if not _all_fit(counts, controls):
        return np.full(len(tables), 0.5)
    powers = np.ones(len(tables))

    def error(powers: Floats) -> float:
        basis = _orthonormal(np.hstack([controls, weight * _bent(counts, powers)]))
        return float(np.square(target - basis @ (basis.T @ target)).sum())

    for table in np.unique(tables):
        powers = min((np.where(tables == table, p, powers) for p in _POWERS), key=error)
    return powers


def _all_fit(x: Floats, controls: Floats) -> bool:
    return bool(x.shape[1] + controls.shape[1] <= 0.65 * len(x))


def _partial_slopes(x: Floats, controls: Floats, y: Floats) -> tuple[Floats, Floats, Floats]:
    """Each column's slope [F], each region's part of its error [n, F], and degrees of freedom [F].

    The other columns are held equal or, where there are too few regions for that, their leading
    components. The errors are HC3 (MacKinnon and White, 1985). A column that the rest determine
    gets NaN.
    """
    basis = _orthonormal(controls)
    x, y = (v - basis @ (basis.T @ v) for v in (x, y))
    size = np.linalg.norm(x, axis=0).clip(1e-300)
    u, s, vt = np.linalg.svd(x / size, full_matrices=False)
    if _all_fit(x, controls):
        rank = s > 1e-6
        u, s, vt = u[:, rank], s[rank], vt[rank]
        influence = (u / s) @ vt / size
        residuals, own = (y - u @ (u.T @ y))[:, None], 0
        determined = np.square(vt).sum(0) < 1 - 1e-6
    else:
        u = u[:, : len(x) // 4]
        x, y = (v - u @ (u.T @ v) for v in (x, y))
        left = np.square(x).sum(0).clip(1e-300)
        influence, determined = x / left, left < 1e-12 * size**2
        residuals, own = y[:, None] - x * (y @ influence), x * influence
    leverage = np.square(np.hstack([basis, u])).sum(1, keepdims=True) + own
    scores = influence * residuals / (1 - leverage).clip(1e-6)
    # Satterthwaite's: a slope that rests on a few regions has few degrees of freedom.
    effective = np.square(influence).sum(0) ** 2 / (influence**4).sum(0).clip(1e-300)
    freedom = np.minimum(3 * effective, len(x) - basis.shape[1] - u.shape[1] - 1).clip(1)
    return np.where(determined, np.nan, y @ influence), scores, freedom


def _orthonormal(x: Floats) -> Floats:
    u, s, _ = np.linalg.svd(x / np.linalg.norm(x, axis=0).clip(1e-300), full_matrices=False)
    return np.asarray(u[:, s > 1e-6])


def _position_basis(city: City, rows: Array) -> Floats:
    """[n, k]: a constant and, with polygons, the area and smooth waves across the map."""
    if not city.geography:
        return np.ones((len(rows), 1))
    centres = city.geography.centres[rows]
    place = (centres - centres.min(0)) / np.ptp(centres, axis=0).clip(1e-9)
    order = min(int(np.sqrt(len(rows) / 5)), 8)
    waves = [
        np.cos(np.pi * i * place[:, 0]) * np.cos(np.pi * j * place[:, 1])
        for i in range(order)
        for j in range(order - i)
    ]
    return np.column_stack([*waves, np.sqrt(city.geography.areas[rows])])
