"""Regions, shapes and embeddings. Routes that are not `async` run in a thread, as lists must."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import JSONResponse

from eupas.model.analysis.similarity import similar
from eupas.model.schemas.base import Name
from eupas.model.schemas.explanation import Explanation, ExplanationRequest
from eupas.model.schemas.regions import (
    Embedding,
    EmbeddingPage,
    FeatureCollection,
    RegionDetail,
    RegionPage,
)
from eupas.model.schemas.similarity import MAX_SIMILAR, SimilarRegions, SimilarRequest

from ..reads import regions, shapes
from ..reads.paging import Window
from .context import ACCEPTED, RegionInPath, Selected, Wait

GEOJSON = "application/geo+json"

Offset = Annotated[int, Query(ge=0, description="How many to skip.")]
Limit = Annotated[int, Query(ge=1, le=5_000, description="The size of a page.")]

router = APIRouter(tags=["Regions"])


class _GeoJson(JSONResponse):
    """It only names the media type in the OpenAPI schema."""

    media_type = GEOJSON


@router.get("/regions", response_model=RegionPage)
def list_regions(
    selected: Selected,
    offset: Offset = 0,
    limit: Limit = 1_000,
    q: Annotated[Name | None, Query(description="Part of an id or name, in any case.")] = None,
) -> Response:
    """A page of regions, with their totals and recorded values."""
    return selected.read(regions.region_page(selected.city, Window(offset, limit), q))


@router.get("/regions.geojson", response_class=_GeoJson, response_model=FeatureCollection)
def get_shapes(
    selected: Selected,
    offset: Offset = 0,
    limit: Annotated[int | None, Query(ge=1, description="Absent: every region.")] = None,
    exact: Annotated[bool, Query(description="Do not simplify or round the shapes.")] = False,
) -> Response:
    """The regions' shapes, in longitude and latitude."""
    window = Window(offset, limit or len(selected.city))
    return selected.read(shapes.geojson(selected.city, window, exact), GEOJSON)


@router.get("/embeddings", response_model=EmbeddingPage)
def list_embeddings(selected: Selected, offset: Offset = 0, limit: Limit = 1_000) -> Response:
    """A page of embeddings, in the order of /regions."""
    return selected.read(regions.embedding_page(selected.checkpoint, Window(offset, limit)))


@router.get("/locate", response_model=RegionDetail)
def locate(
    selected: Selected,
    lon: Annotated[float, Query(ge=-180, le=180, examples=[-73.985])],
    lat: Annotated[float, Query(ge=-90, le=90, examples=[40.758])],
) -> Response:
    """The region at a longitude and latitude."""
    city = selected.city
    return selected.read(regions.region_detail(city, shapes.locate(city, lon, lat)))


# An id may hold a slash, so these match it as a path, and the shortest pattern comes last.
@router.get("/regions/{region_id:path}/embedding", response_model=Embedding)
async def get_embedding(selected: Selected, region_id: RegionInPath) -> Response:
    """The vector that the model learnt for a region."""
    return selected.read(regions.embedding(selected.checkpoint, selected.city.row(region_id)))


@router.get("/regions/{region_id:path}/similar", response_model=SimilarRegions)
def get_similar(
    selected: Selected, region_id: RegionInPath, k: Annotated[int, Query(ge=1, le=MAX_SIMILAR)] = 10
) -> Response:
    """The `k` regions whose embeddings are nearest to this one's."""
    return selected.read(similar(selected.checkpoint, SimilarRequest(region_id=region_id, k=k)))


@router.get("/regions/{region_id:path}/explanation", response_model=Explanation, responses=ACCEPTED)
async def get_explanation(
    selected: Selected,
    region_id: RegionInPath,
    target: Annotated[Name, Query(examples=["crime"])],
    wait: Wait = None,
) -> Response:
    """What raises and lowers a region's prediction, by table and category."""
    request = ExplanationRequest(region_id=region_id, target=target)
    return await selected.compute("explanation", request, wait)


@router.get("/regions/{region_id:path}", response_model=RegionDetail)
def get_region(selected: Selected, region_id: RegionInPath) -> Response:
    """One region, with its counts in every category."""
    return selected.read(regions.region_detail(selected.city, selected.city.row(region_id)))
