"""Land-use clusters, from the embeddings alone."""

import numpy as np

from model.arrays import Array, Ints
from model.city import City
from model.errors import EupasError

MAX_CLUSTERS = 200


def cluster(embeddings: Array, city: City, k: int | None = None, contiguous: bool = False) -> Ints:
    from sklearn.cluster import KMeans

    k = k or min(12, len(city) // 3)
    if not 2 <= k <= min(MAX_CLUSTERS, len(city)):
        raise EupasError(f"k must be between 2 and {min(MAX_CLUSTERS, len(city))}.")
    unit = embeddings / np.linalg.norm(embeddings, axis=1, keepdims=True).clip(1e-9)
    return np.asarray(KMeans(k, n_init=10, random_state=0).fit_predict(unit), dtype=np.int64)
