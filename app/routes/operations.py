"""Probes and metrics."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from ..errors import UnavailableError
from ..schemas import Health, Readiness
from .context import CurrentService
from .parameters import takes

router = APIRouter(tags=["Operations"])


@router.get("/healthz", dependencies=[takes()])
async def get_health() -> Health:
    """The process answers."""
    return Health()


@router.get("/readyz", dependencies=[takes("strict")])
def get_readiness(
    service: CurrentService,
    strict: Annotated[bool, Query(description="Answer 503 unless it can also compute.")] = False,
) -> Readiness:
    """The checkpoints are loaded and reads work. The body says whether all else does."""
    readiness = service.readiness()
    if strict and not readiness.computes:
        raise UnavailableError(" ".join(readiness.faults))
    return readiness


@router.get("/metrics", response_class=PlainTextResponse, dependencies=[takes()])
def get_metrics(request: Request) -> Response:
    """Metrics in Prometheus's text format."""
    text = generate_latest(request.app.state.metrics.registry)
    return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)
