"""Land-use clusters, their agreement with the reference districts, and what sets each apart."""

import numpy as np

from .. import words
from ..arrays import Array, Floats, Ints
from ..data.city import City
from ..data.profiles import Profiles
from ..schemas.base import Progress, no_progress
from ..schemas.land_use import (
    Assignment,
    ClusterProfile,
    LandUse,
    LandUseRequest,
    TableTotal,
    Trait,
)
from ..storage.checkpoint import Checkpoint
from .clustering import cluster
from .scores import agreement

TRAITS_LISTED = 5
TYPICAL_LISTED = 3
_CLEAR = 1.25
"""A total names a cluster from this factor above or below the city's."""
_SIDES = ("east", "north-east", "north", "north-west", "west", "south-west", "south", "south-east")


def land_use(
    checkpoint: Checkpoint, request: LandUseRequest, progress: Progress = no_progress
) -> LandUse:
    city = checkpoint.city
    request.check(city)
    labels = cluster(checkpoint.embeddings, city, request.k, request.contiguous, progress)
    scores = agreement(city.districts, labels) if city.districts else None
    clusters = _describe(city, checkpoint.embeddings, labels)
    return LandUse(
        k=len(clusters),
        assignments=[
            Assignment(region_id=region_id, cluster=label)
            for region_id, label in zip(city.ids, labels.tolist(), strict=True)
        ],
        nmi=scores.nmi if scores else None,
        ari=scores.ari if scores else None,
        clusters=clusters,
    )


def _describe(city: City, embeddings: Array, labels: Ints) -> list[ClusterProfile]:
    profiles = Profiles.of(city)
    # Square roots keep one crowded region from speaking for its whole cluster.
    roots, known = np.sign(profiles.counts) * np.sqrt(abs(profiles.counts)), ~profiles.missing
    standard = (roots - roots.mean(0, where=known)) / roots.std(0, where=known).clip(1e-6)
    city_mean = profiles.counts.mean(0, where=known)
    sums = {name: t.counts.sum(1) for name, t in city.profiles.items() if t.missing is None}
    described = []
    for label in np.unique(labels):
        inside = labels == label
        score, mean = (
            x[inside].sum(0, where=known[inside]) / known[inside].sum(0).clip(1)
            for x in (standard, profiles.counts)
        )
        order = np.argsort(-abs(score), kind="stable")
        # A trait must not say "more" beside a mean that is lower.
        consistent = order[(score * (mean - city_mean) > 0)[order]]
        traits = [
            Trait(
                table=profiles.columns[c][0],
                category=profiles.columns[c][1],
                mean=mean[c],
                city_mean=city_mean[c],
                score=score[c],
            )
            for c in consistent[:TRAITS_LISTED]
        ]
        totals = [
            TableTotal(table=name, mean=x[inside].mean(), city_mean=x.mean())
            for name, x in sums.items()
        ]
        side = _side(city.geography.centres, inside) if city.geography else None
        described.append(
            ClusterProfile(
                cluster=label,
                size=inside.sum(),
                traits=traits,
                name=_name(traits, totals, side),
                totals=totals,
                typical=[city.ids[row] for row in _typical(embeddings, np.flatnonzero(inside))],
            )
        )
    return described


def _name(traits: list[Trait], totals: list[TableTotal], side: str | None) -> str:
    """A category that is only a code tells a reader less than its table's total does."""
    marks = [(t.score > 0, words.category(t.table, t.category)) for t in traits]
    if not traits or words.is_code(traits[0].category):
        ratios = {words.plain(t.table): t.mean / t.city_mean for t in totals}
        clear = [name for name, ratio in ratios.items() if not 1 / _CLEAR < ratio < _CLEAR]
        clear.sort(key=lambda name: min(ratios[name], 1 / max(ratios[name], 1)))
        marks = [(ratios[name] > 1, name) for name in clear] or marks
    parts = [
        f"{word} in {words.listed(names)}"
        for word, high in (("high", True), ("low", False))
        if (names := [name for is_high, name in marks[:2] if is_high == high])
    ]
    return words.capital(
        ", ".join([*parts, f"in the {side}"] if side else parts) or "close to the city's average"
    )


def _side(centres: Floats, inside: Array) -> str | None:
    """Of the city, if the cluster lies further from the middle than it spreads."""
    east, north = offset = centres[inside].mean(0) - centres.mean(0)
    if offset @ offset <= centres[inside].var(0).sum():
        return None
    return _SIDES[round(np.arctan2(north, east) / (np.pi / 4)) % len(_SIDES)]


def _typical(embeddings: Array, rows: Ints) -> Ints:
    distances = np.linalg.norm(embeddings[rows] - embeddings[rows].mean(0), axis=1)
    return rows[np.argsort(distances, kind="stable")[:TYPICAL_LISTED]]
