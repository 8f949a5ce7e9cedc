"""What is being served."""

from fastapi import APIRouter, Response

from eupas.model.schemas.cities import Cities, ModelCard

from ..reads.cities import model_card, summary
from .context import JSON, CurrentService, Selected, validators

router = APIRouter(tags=["Model"])


@router.get("/cities", response_model=Cities)
async def list_cities(service: CurrentService) -> Response:
    """The cities that `?city=` can select."""
    cities = [summary(*served) for served in service.catalog.checkpoints.items()]
    headers = validators("-".join(city.checkpoint for city in cities))
    return Response(Cities(cities=cities).model_dump_json(), headers=headers, media_type=JSON)


@router.get("/model", response_model=ModelCard)
def get_model_card(selected: Selected) -> Response:
    """The model's data, settings, accuracy beside its baselines, and limits."""
    return selected.read(model_card(selected.name, selected.checkpoint))
