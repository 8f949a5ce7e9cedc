"""Predictions, scenarios and land-use clusters."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.concurrency import run_in_threadpool

from eupas.model.analysis.predictions import outliers, predict
from eupas.model.schemas.land_use import LandUse, LandUseRequest
from eupas.model.schemas.prediction import PredictBody, Predictions, PredictRequest
from eupas.model.settings import MAX_CLUSTERS

from .context import ACCEPTED, Selected, TargetInPath, Wait

_EVERY_REGION = PredictBody()
_QUICK_REGIONS = 250
"""Listing this many takes under a millisecond, too little to be worth handing to a thread."""

router = APIRouter(tags=["Predictions"])


@router.post("/predict/{target:path}", response_model=Predictions, responses=ACCEPTED)
async def predict_target(
    selected: Selected, target: TargetInPath, body: PredictBody = _EVERY_REGION, wait: Wait = None
) -> Response:
    """Predictions with 90% intervals: `/predict/crime`, `/predict/checkin` or any other target.

    With a `scenario`, the model runs on the edited counts. The result is an association, not a
    causal effect.
    """
    request = PredictRequest(target=target, **dict(body))
    if request.scenario:
        return await selected.compute("scenario", request, wait)
    if len(request.region_ids or selected.city) <= _QUICK_REGIONS:
        return selected.read(predict(selected.checkpoint, request))
    return await run_in_threadpool(lambda: selected.read(predict(selected.checkpoint, request)))


@router.get("/outliers/{target:path}", response_model=Predictions)
def list_outliers(selected: Selected, target: TargetInPath) -> Response:
    """The regions whose recorded value falls outside its interval, furthest first."""
    return selected.read(outliers(selected.checkpoint, target))


@router.get("/clusters/land-use", response_model=LandUse, responses=ACCEPTED)
async def cluster_land_use(
    selected: Selected,
    k: Annotated[
        int | None,
        Query(ge=2, le=MAX_CLUSTERS, description="Absent: the model chooses.", examples=[12]),
    ] = None,
    contiguous: Annotated[bool, Query(description="Keep each cluster in one piece.")] = False,
    wait: Wait = None,
) -> Response:
    """Regions grouped by their embeddings, with what sets each cluster apart."""
    return await selected.compute("clusters", LandUseRequest(k=k, contiguous=contiguous), wait)
