"""Splits an expected value among a region's counts, by integrated gradients.

Sundararajan, Taly and Yan, "Axiomatic Attribution for Deep Networks", 2017.
"""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from ..arrays import Floats
from ..data.city import TRIPS, City
from ..data.counts import Counts
from ..local.focus import Focus
from ..predictor import Predictor
from ..schemas.base import Progress, no_progress
from ..schemas.effects import EffectsRequest
from ..schemas.explanation import Contribution, Explanation, ExplanationRequest, TableContribution
from ..schemas.prediction import ASSOCIATION
from ..storage.checkpoint import Checkpoint
from .effects import effects

NODES = 6
"""Gauss-Legendre nodes along the path from the baseline."""

BASELINE = (
    "The expected value of this same region, with the same neighbours, if it had the city's "
    "average of every input: of each category and attribute, and of the trips to and from each "
    "other region."
)


def explain(
    checkpoint: Checkpoint,
    predictor: Predictor,
    request: ExplanationRequest,
    progress: Progress = no_progress,
) -> Explanation:
    city = checkpoint.city
    request.check(city)
    row, column = city.row(request.region_id), city.target_column(request.target)
    focus = Focus.on(predictor, row, request.target)
    average = _averaged(city, focus)
    parts, gap = _integrate(focus, average, progress)
    averaged = replace(focus.counts, values=average)
    means = {name: averaged.profile(name)[focus.region].tolist() for name in average}
    transferred = request.target in city.transferred
    found = (
        [] if transferred else effects(checkpoint, EffectsRequest(target=request.target)).effects
    )
    slopes = {(e.table, e.category): e.effect for e in found if e.direction != "none"}
    contributions = [
        Contribution(
            table=name,
            category=category,
            contribution=part,
            count=count,
            baseline_count=mean,
            supported=slopes.get((name, category), 0) * (count - mean) * part > 0,
        )
        for name, table in city.profiles.items()
        for c, (category, part, count, mean) in enumerate(
            zip(table.categories, parts[name], table.counts[row], means[name], strict=True)
        )
        if table.missing is None or not table.missing[row, c]
    ]
    tables = [
        TableContribution(
            table=name, contribution=sum(c.contribution for c in contributions if c.table == name)
        )
        for name in city.profiles
    ]
    expected, observed = checkpoint.of_target(request.target).prediction, city.observed[row, column]
    prediction = float(expected[row])
    return Explanation(
        region_id=request.region_id,
        target=request.target,
        transferred=transferred,
        prediction=prediction,
        baseline=prediction - gap,
        baseline_description=BASELINE,
        city_average=expected.mean(),
        observed=None if np.isnan(observed) else observed,
        unexplained=None if np.isnan(observed) else observed - prediction,
        contributions=sorted(contributions, key=lambda part: -abs(part.contribution)),
        tables=sorted(tables, key=lambda part: -abs(part.contribution)),
        note=ASSOCIATION,
    )


def _averaged(city: City, focus: Focus) -> dict[str, Tensor]:
    """The values with the region made average, but for the attributes that it lacks."""
    counts, row = focus.counts, focus.region
    values = {name: x.clone() for name, x in counts.values.items()}
    for name, x in values.items():
        if name == TRIPS:
            _average_trips(city, focus, x)
        else:
            x[row] = counts.tensor(city.profiles[name].mean).where(counts.known(name)[row], x[row])
    return values


def _average_trips(city: City, focus: Focus, trips: Tensor) -> None:
    """Average in their other ends as in their number.

    Scaling the region's own trips instead would make a quiet outskirt a hub unlike any in the city.
    """
    counts, rows, local = focus.counts, focus.rows.numpy(force=True), city.local_trips
    means = counts.tensor((city.profiles[TRIPS].counts[rows] - local[rows, None]) / (len(city) - 1))
    leaves, arrives = counts.pairs == focus.region
    for end, mine in enumerate((leaves, arrives)):
        trips[mine] = means[counts.pairs[1 - end, mine], 1 - end].clamp(min=0)
    trips[leaves & arrives] = local.mean()


def _integrate(
    focus: Focus, baseline: dict[str, Tensor], progress: Progress
) -> tuple[dict[str, Floats], float]:
    """Each category's part of the gap from the baseline's prediction, by input, and that gap.

    The path is straight in attributes, and in the counts' square roots, in which the model is
    smooth even at zero.
    """
    counts = focus.counts
    power = {name: 1 if counts.are_attributes(name) else 2 for name in baseline}
    start = {name: values ** (1 / power[name]) for name, values in baseline.items()}
    span = {name: counts.values[name] ** (1 / power[name]) - start[name] for name in start}

    def predicted(values: dict[str, Tensor]) -> Tensor:
        return focus.answer(replace(counts, values=values)).mean[0]

    cells = {name: torch.zeros_like(values) for name, values in start.items()}
    nodes, weights = np.polynomial.legendre.leggauss(NODES)
    for done, (node, weight) in enumerate(zip((nodes + 1) / 2, weights / 2, strict=True)):
        progress(done / NODES)
        roots = {name: (start[name] + node * span[name]).requires_grad_() for name in start}
        prediction = predicted({name: root ** power[name] for name, root in roots.items()})
        slopes = torch.autograd.grad(prediction, list(roots.values()), materialize_grads=True)
        for name, slope in zip(roots, slopes, strict=True):
            cells[name] += weight * slope * span[name]
    if TRIPS in cells:  # A trip within the region is both a departure and an arrival.
        cells[TRIPS][counts.pairs[0] == counts.pairs[1]] /= 2
    summed = Counts(counts.regions, counts.pairs, cells, None)
    parts = {name: summed.profile(name)[focus.region].double().numpy(force=True) for name in cells}
    gap, every = float(predicted(counts.values) - predicted(baseline)), np.hstack([*parts.values()])
    # Quadrature leaves a small remainder, which the parts share by their size.
    share = (gap - every.sum()) / max(abs(every).sum(), 1e-30)
    return {name: x + share * abs(x) for name, x in parts.items()}, gap
