"""Land-use clusters, their agreement with the reference districts, and what sets each apart."""

import numpy as np

from ..arrays import Ints
from ..data.city import City
from ..data.profiles import Profiles
from ..schemas.base import Progress, no_progress
from ..schemas.land_use import Assignment, ClusterProfile, LandUse, LandUseRequest, Trait
from ..storage.checkpoint import Checkpoint
from .clustering import cluster
from .scores import agreement

TRAITS_LISTED = 5


def land_use(
    checkpoint: Checkpoint, request: LandUseRequest, progress: Progress = no_progress
) -> LandUse:
    city = checkpoint.city
    request.check(city)
    labels = cluster(checkpoint.embeddings, city, request.k, request.contiguous, progress)
    scores = agreement(city.districts, labels) if city.districts else None
    clusters = _describe(city, labels)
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


def _describe(city: City, labels: Ints) -> list[ClusterProfile]:
    profiles = Profiles.of(city)
    # Square roots keep one crowded region from speaking for its whole cluster.
    roots, known = np.sign(profiles.counts) * np.sqrt(abs(profiles.counts)), ~profiles.missing
    standard = (roots - roots.mean(0, where=known)) / roots.std(0, where=known).clip(1e-6)
    city_mean = profiles.counts.mean(0, where=known)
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
        described.append(ClusterProfile(cluster=label, size=inside.sum(), traits=traits))
    return described
