"""Splits an expected value among a region's counts, by integrated gradients.

Sundararajan, Taly and Yan, "Axiomatic Attribution for Deep Networks", 2017.
"""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from ..arrays import Floats
from ..data.city import TRIPS, City
from ..data.counts import Counts
from ..data.profiles import Profiles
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
    profiles = Profiles.of(city)
    average = _averaged(city, predictor.counts, row)
    parts, gap = _integrate(predictor, average, row, column, progress)
    averages = average.profiles()[row].numpy(force=True)
    found = effects(checkpoint, EffectsRequest(target=request.target)).effects
    slopes = {(e.table, e.category): e.effect for e in found if e.direction != "none"}
    gaps = profiles.counts[row] - averages
    contributions = [
        Contribution(
            table=table,
            category=category,
            contribution=parts[c],
            count=profiles.counts[row, c],
            baseline_count=averages[c],
            supported=slopes.get((table, category), 0) * gaps[c] * parts[c] > 0,
        )
        for c, (table, category) in enumerate(profiles.columns)
        if not profiles.missing[row, c]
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


def _averaged(city: City, counts: Counts, row: int) -> Counts:
    """The counts with one region made average, but for the attributes that it lacks."""
    values = {name: x.clone() for name, x in counts.values.items() if name != TRIPS}
    for name, x in values.items():
        known = counts.known(name).to(x)
        x[row] = x[row].lerp((x * known).sum(0) / known.sum(0), known[row])
    counts = replace(counts, values=counts.values | values)
    return _with_average_trips(city, counts, row) if city.has_trips else counts


def _with_average_trips(city: City, counts: Counts, row: int) -> Counts:
    """Average in their other ends as in their number.

    Scaling the region's own trips instead would make a quiet outskirt a hub unlike any in the city.
    """
    n, local = len(city), city.trips.diagonal()
    everyone, region = torch.arange(n), torch.full((n,), row)
    counts = counts.with_pairs(torch.cat([region, everyone]), torch.cat([everyone, region]))
    trips, (leaves, arrives) = counts.trips.clone(), counts.pairs == row
    for end, mine in enumerate((leaves, arrives)):
        mean = counts.tensor((city.trips.sum(axis=end) - local) / (n - 1))
        trips[mine] = mean[counts.pairs[1 - end, mine]].clamp(min=0)
    trips[leaves & arrives] = local.mean()
    return replace(counts, values=counts.values | {TRIPS: trips})


def _integrate(
    predictor: Predictor, baseline: Counts, row: int, column: int, progress: Progress
) -> tuple[Floats, float]:
    """Each profile column's part of the gap from the baseline's prediction, and that gap.

    The path is straight in attributes, and in the counts' square roots, in which the model is
    smooth even at zero.
    """
    graphs = predictor.graphs(predictor.counts)
    actual = {**predictor.counts.values}
    if TRIPS in actual:
        actual[TRIPS] = pad(actual[TRIPS], (0, baseline.pairs.shape[1] - len(actual[TRIPS])))
    power = {name: 1 if baseline.are_attributes(name) else 2 for name in actual}
    start = {name: values ** (1 / power[name]) for name, values in baseline.values.items()}
    span = {name: actual[name] ** (1 / power[name]) - start[name] for name in start}

    def predicted(values: dict[str, Tensor]) -> Tensor:
        return predictor(replace(baseline, values=values), graphs).targets.mean[row, column]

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
        cells[TRIPS][baseline.pairs[0] == baseline.pairs[1]] /= 2
    totals = replace(baseline, values=cells).profiles()
    parts = totals[row].numpy(force=True).astype(np.float64)
    gap = float(predicted(actual) - predicted(baseline.values))
    # Quadrature leaves a small remainder, which the parts share by their size.
    return parts + (gap - parts.sum()) * abs(parts) / max(abs(parts).sum(), 1e-30), gap
