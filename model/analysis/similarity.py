"""The regions whose embeddings point the same way as a given region's."""

import numpy as np

from ..schemas.similarity import SimilarRegion, SimilarRegions, SimilarRequest
from ..storage.checkpoint import Checkpoint


def similar(checkpoint: Checkpoint, request: SimilarRequest) -> SimilarRegions:
    city, embeddings = checkpoint.city, checkpoint.embeddings
    row = city.row(request.region_id)
    lengths = np.sqrt(np.einsum("nd,nd->n", embeddings, embeddings)).clip(1e-12)
    cosines = (embeddings @ embeddings[row] / lengths / lengths[row]).clip(-1, 1)
    order = np.argsort(-cosines, kind="stable")
    return SimilarRegions(
        region_id=request.region_id,
        similar=[
            SimilarRegion(region_id=city.ids[other], score=cosines[other])
            for other in order[order != row][: request.k]
        ],
    )
