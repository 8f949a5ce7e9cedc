"""Attacks on the model's input counts."""

from fastapi import APIRouter, Response

from eupas.model.schemas.report import PushReport, Report
from eupas.model.schemas.robustness import FgsmRequest, NoiseRequest, PgdRequest, PushRequest

from .context import ACCEPTED, Selected, Wait

router = APIRouter(prefix="/robustness", tags=["Robustness"], responses=ACCEPTED)


@router.post("/fgsm", response_model=Report)
async def fgsm(selected: Selected, body: FgsmRequest | None = None, wait: Wait = None) -> Response:
    """How much harm one gradient step on the counts does."""
    return await selected.compute("attack", body or FgsmRequest(), wait)


@router.post("/pgd", response_model=Report)
async def pgd(selected: Selected, body: PgdRequest | None = None, wait: Wait = None) -> Response:
    """How much harm repeated gradient steps on the counts do."""
    return await selected.compute("attack", body or PgdRequest(), wait)


@router.post("/noise", response_model=Report)
async def noise(
    selected: Selected, body: NoiseRequest | None = None, wait: Wait = None
) -> Response:
    """How much harm noisy and lost records do, with no attacker."""
    return await selected.compute("attack", body or NoiseRequest(), wait)


@router.post("/push", response_model=PushReport)
async def push(selected: Selected, body: PushRequest, wait: Wait = None) -> Response:
    """How far one region's predictions can be pushed by tampering with its own counts alone."""
    return await selected.compute("push", body, wait)
