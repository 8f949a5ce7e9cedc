"""What is being served."""

from fastapi import APIRouter, Response

from eupas.model.analysis.model_card import summary
from eupas.model.schemas.cities import Cities

from ..messages import JSON
from .context import CurrentService, validators
from .parameters import takes

router = APIRouter(tags=["Model"], dependencies=[takes()])


@router.get("/cities", response_model=Cities)
async def list_cities(service: CurrentService) -> Response:
    """The cities that `?city=` can select."""
    cities = [summary(*served) for served in service.catalog.checkpoints.items()]
    headers = validators(city.checkpoint for city in cities)
    return Response(Cities(cities=cities).model_dump_json(), headers=headers, media_type=JSON)
