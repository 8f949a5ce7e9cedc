"""The regions whose embeddings point the same way as a given region's, in its city or another."""

from collections.abc import Iterable

import numpy as np

from ..arrays import Array
from ..errors import EupasError
from ..schemas.similarity import SearchedCity, SimilarRegion, SimilarRegions, SimilarRequest
from ..storage.checkpoint import Checkpoint

_REMEDY = "To compare two cities, train both with `--from` the same base."


def similar(checkpoint: Checkpoint, request: SimilarRequest) -> SimilarRegions:
    city, embeddings = checkpoint.city, checkpoint.embeddings
    row = city.row(request.region_id)
    return SimilarRegions(
        region_id=request.region_id,
        similar=[
            SimilarRegion(region_id=city.ids[found], score=score)
            for found, score in _nearest(embeddings[row], embeddings, request.k, row)
        ],
    )


def similar_across(
    checkpoint: Checkpoint, other: Checkpoint, request: SimilarRequest
) -> SimilarRegions:
    """By the base's embedding, since each city's own has axes that mean nothing in another."""
    city, name = other.city, request.in_city or other.city.name
    row, itself = checkpoint.city.row(request.region_id), checkpoint.digest == other.digest
    if itself and not checkpoint.base:
        ours = theirs = checkpoint.embeddings
    else:
        ours, theirs = _comparable(checkpoint, other, name)
    return SimilarRegions(
        region_id=request.region_id,
        similar=[
            SimilarRegion(
                region_id=city.ids[found],
                name=city.names[found] if city.names else None,
                score=score,
            )
            for found, score in _nearest(ours[row], theirs, request.k, row if itself else None)
        ],
        in_city=SearchedCity(city=name, checkpoint=other.digest, id_type=city.id_type),
    )


def _comparable(checkpoint: Checkpoint, other: Checkpoint, name: str) -> tuple[Array, Array]:
    if checkpoint.base is None or checkpoint.base_embeddings is None:
        raise EupasError(f"This city, {checkpoint.city.name!r}, has no base. {_REMEDY}")
    if other.base is None or other.base_embeddings is None:
        raise EupasError(f"The other city, {name!r}, has no base. {_REMEDY}")
    if checkpoint.base.digest != other.base.digest:
        raise EupasError(
            f"The bases differ: this city's is {checkpoint.base.digest}, and that of {name!r} is "
            f"{other.base.digest}. {_REMEDY}"
        )
    return checkpoint.base_embeddings, other.base_embeddings


def _nearest(
    vector: Array, embeddings: Array, k: int, without: int | None
) -> Iterable[tuple[int, float]]:
    """The `k` rows with the greatest cosine to `vector`, each with that cosine."""
    lengths = np.sqrt(np.einsum("nd,nd->n", embeddings, embeddings)).clip(1e-12)
    length = max(np.sqrt(np.einsum("d,d", vector, vector)), 1e-12)
    cosines = (embeddings @ vector / lengths / length).clip(-1, 1)
    order = np.argsort(-cosines, kind="stable")[: k + 1].tolist()
    rows = [row for row in order if row != without][:k]
    return zip(rows, cosines[rows].tolist(), strict=True)
