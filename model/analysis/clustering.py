"""Land-use clusters, from the embeddings and the neighbour graph. No reference district is read."""

import warnings
from functools import lru_cache
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import cached
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.sparse import csr_array, diags_array
from sklearn import config_context
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import pairwise_distances, silhouette_score
from threadpoolctl import ThreadpoolController

from ..arrays import Array, Ints
from ..data.city import City
from ..data.neighbours import neighbour_matrix
from ..errors import EupasError
from ..schemas.base import Progress, no_progress, reported, stage
from ..settings import MAX_CLUSTERS
from ..threads import taking_turns
from .ward import ward

_COMPONENTS = 24
_RUNS = 40
_SAMPLE = 1500
_CHOICES = range(4, 17)
"""For k, when none is given: as many as a map's legend can tell apart."""
_AS_CLEAR = 0.01

# Weakly, so that a city which a reload has replaced can be freed.
_neighbours = cached(WeakKeyDictionary[City, csr_array](), key=lambda city: city)(neighbour_matrix)
_thread_pools = lru_cache(ThreadpoolController)


def cluster(
    embeddings: Array,
    city: City,
    k: int | None = None,
    contiguous: bool = False,
    progress: Progress = no_progress,
) -> Ints:
    """Labels [N] from 0, largest cluster first. Fewer than k if too few regions differ."""
    if k is not None and not 2 <= k <= min(MAX_CLUSTERS, len(city)):
        raise EupasError(f"k must be between 2 and {min(MAX_CLUSTERS, len(city))} for this city.")
    near = _neighbours(city)
    x = spatial_components(embeddings, near)
    sample = x if len(x) <= _SAMPLE else np.random.default_rng(0).choice(x, _SAMPLE, replace=False)
    # On so few points, k-means spends longer waking threads than working.
    with _thread_pools().select(user_api="openmp").limit(limits=1):
        first = 0 if k else 0.5
        k = k or _clearest_k(sample, stage(progress, 0, first))
        rest = stage(progress, first, 1)
        labels = ward(x, near, k, rest) if contiguous else _consensus(sample, k, rest)
    if len(labels) < len(x):
        centres = np.stack([sample[labels == label].mean(0) for label in np.unique(labels)])
        labels = (2 * x @ centres.T - np.square(centres).sum(1)).argmax(1)
    rank = np.argsort(np.argsort(-np.bincount(labels), stable=True))
    return np.asarray(rank[labels], dtype=np.int64)


def spatial_components(embeddings: Array, near: csr_array) -> Array:
    """Unit rows on the axes that neighbours share (MULTISPATI; Dray, Saïd and Débias, 2008).

    Each axis keeps only its spatially shared variance, so a region's quirks weigh little.
    """
    x = unit_rows(embeddings.astype(np.float64))
    x -= x.mean(0)
    scale = diags_array(near.sum(axis=1).clip(1) ** -0.5)
    # A little of the plain covariance leaves axes to cluster on where nothing is shared.
    shared, axes = np.linalg.eigh(x.T @ (scale @ (near @ (scale @ x)) + 1e-3 * x))
    scores = x @ axes[:, -_COMPONENTS:]
    variance = np.square(scores).sum(0).clip(1e-12)
    return unit_rows(scores * np.sqrt(shared[-_COMPONENTS:].clip(0) / variance))


def _consensus(x: Array, k: int, progress: Progress) -> Ints:
    """Evidence accumulation (Fred and Jain, 2005): regions that many k-means runs put together."""
    runs = np.stack([_k_means(x, k, seed) for seed in reported(range(_RUNS), progress)], 1)
    k = min(k, len(np.unique(runs, axis=0)))
    return np.asarray(cut_tree(linkage(runs, "average", "hamming"), k)[:, 0])


@taking_turns()
def _k_means(x: Array, k: int, seed: int) -> Ints:
    with (
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
        config_context(assume_finite=True, skip_parameter_validation=True),
    ):
        return np.asarray(KMeans(k, n_init=1, random_state=seed).fit(x).labels_)


def _clearest_k(x: Array, progress: Progress) -> int:
    """The largest k whose mean silhouette is about the best: its peak is often flat."""
    with taking_turns():
        distances = pairwise_distances(x)

    @taking_turns()
    def clarity(k: int) -> float:
        runs = (_k_means(x, k, seed) for seed in range(3))
        scores = (silhouette_score(distances, r, metric="precomputed") for r in runs if r.any())
        return float(sum(scores)) / 3

    found = {k: clarity(k) for k in reported(_CHOICES, progress) if 3 * k <= len(x)} or {2: 0.0}
    return max(k for k, value in found.items() if value >= max(found.values()) - _AS_CLEAR)


def unit_rows(x: Array) -> Array:
    return np.asarray(x / np.linalg.norm(x, axis=1, keepdims=True).clip(1e-12))
