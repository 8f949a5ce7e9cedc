"""Land-use clusters, their agreement with the reference districts, and what sets each apart."""

import numpy as np

from .. import words
from ..arrays import Array, Ints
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
        described.append(
            ClusterProfile(
                cluster=label,
                size=inside.sum(),
                traits=traits,
                name=_name(traits),
                totals=[
                    TableTotal(table=name, mean=x[inside].mean(), city_mean=x.mean())
                    for name, x in sums.items()
                ],
                typical=[city.ids[row] for row in _typical(embeddings, np.flatnonzero(inside))],
            )
        )
    return described


def _name(traits: list[Trait]) -> str:
    if not traits:
        return "Set apart by location"
    high = traits[0].score > 0
    alike = [words.category(t.table, t.category) for t in traits if (t.score > 0) == high]
    return f"{'High' if high else 'Low'} in {words.listed(alike[:2])}"


def _typical(embeddings: Array, rows: Ints) -> Ints:
    distances = np.linalg.norm(embeddings[rows] - embeddings[rows].mean(0), axis=1)
    return rows[np.argsort(distances, kind="stable")[:TYPICAL_LISTED]]
