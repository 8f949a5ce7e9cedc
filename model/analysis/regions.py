"""Regions with their counts, and embeddings."""

import math
from collections.abc import Mapping, Sequence

from pydantic_core import to_json

from ..arrays import Floats
from ..data.city import TRIPS, City
from ..schemas.regions import (
    Embedding,
    EmbeddingPage,
    PageRequest,
    Region,
    RegionDetail,
    RegionPage,
    RegionRequest,
    RegionsRequest,
)
from ..storage.checkpoint import Checkpoint
from .paging import page_of


def region_page(checkpoint: Checkpoint, request: RegionsRequest) -> RegionPage:
    city = checkpoint.city
    found = _matching(city, request.q) if request.q else range(len(city))
    rows, page = page_of(found, request.offset, request.limit)
    return RegionPage(**dict(page), regions=[_region(city, row) for row in rows])


def region_detail(checkpoint: Checkpoint, request: RegionRequest) -> RegionDetail:
    city = checkpoint.city
    row = city.row(request.region_id)
    counts = {
        name: dict(zip(table.categories, table.counts[row].tolist(), strict=True))
        for name, table in city.profiles.items()
        if table.missing is None
    }
    borders = []
    if city.geography:
        sources, touching = city.geography.borders
        borders = [city.ids[other] for other in sorted(touching[sources == row])]
    return RegionDetail(
        **dict(_region(city, row)),
        counts=counts,
        borders=borders,
        transferred=list(city.transferred),
    )


def embedding(checkpoint: Checkpoint, request: RegionRequest) -> Embedding:
    return Embedding.model_validate(_embedding(checkpoint, checkpoint.city.row(request.region_id)))


def embedding_json(checkpoint: Checkpoint, request: RegionRequest) -> bytes:
    return to_json(_embedding(checkpoint, checkpoint.city.row(request.region_id)))


def embedding_page(checkpoint: Checkpoint, request: PageRequest) -> EmbeddingPage:
    rows, page = page_of(range(len(checkpoint.city)), request.offset, request.limit)
    embeddings = [_embedding(checkpoint, row) for row in rows]
    return EmbeddingPage.model_validate({**dict(page), "embeddings": embeddings})


def _embedding(checkpoint: Checkpoint, row: int) -> dict[str, object]:
    return {"region_id": checkpoint.city.ids[row], "embedding": checkpoint.embeddings[row].tolist()}


def _region(city: City, row: int) -> Region:
    departures, arrivals = city.profiles[TRIPS].counts[row] if city.has_trips else (None, None)
    return Region(
        region_id=city.ids[row],
        name=city.names[row] if city.names else None,
        district=city.districts[row] if city.districts else None,
        area_km2=city.geography.areas[row] if city.geography else None,
        departures=departures,
        arrivals=arrivals,
        totals={name: table.counts[row].sum() for name, table in city.tables.items()},
        attributes=_known(city.attributes, row),
        observed=_known(city.targets, row),
    )


def _known(columns: Mapping[str, Floats], row: int) -> dict[str, float | None]:
    return {name: None if math.isnan(x[row]) else x[row] for name, x in columns.items()}


def _matching(city: City, search: str) -> Sequence[int]:
    """The rows whose id or name contains `search`, with exact matches first."""
    text = search.strip().casefold()
    labels = [
        (region_id.casefold(), name.casefold())
        for region_id, name in zip(city.ids, city.names or city.ids, strict=True)
    ]
    rows = [row for row, (i, name) in enumerate(labels) if text in i or text in name]
    return sorted(rows, key=lambda row: text not in labels[row])
