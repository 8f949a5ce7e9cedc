"""Computations that outlasted their request."""

from typing import Annotated

from fastapi import APIRouter, Path, Query, Response

from eupas.model.schemas.raw_json import dump_with_raw

from ..jobs.store import Snapshot
from ..messages import JSON
from ..schemas import JobStatus
from .context import CurrentService
from .parameters import Wait, takes

JobInPath = Annotated[str, Path(max_length=100, description="The `id` in a 202 answer.")]

router = APIRouter(prefix="/jobs", tags=["Jobs"])


@router.get("/{job_id}", response_model=JobStatus, dependencies=[takes("wait")])
async def get_job(
    service: CurrentService, job_id: JobInPath, wait: Annotated[Wait, Query()] = None
) -> Response:
    """A job's progress and, once it is done, its result."""
    return _respond(await service.jobs.follow(job_id, wait or 0))


@router.delete("/{job_id}", response_model=JobStatus, dependencies=[takes()])
async def cancel_job(service: CurrentService, job_id: JobInPath) -> Response:
    """Cancel a job, for everyone who sent the same request. One that has ended stays as it is."""
    return _respond(await service.jobs.cancel(job_id))


def _respond(job: Snapshot) -> Response:
    headers = {"X-Checkpoint": job.status.checkpoint, "Cache-Control": "no-store"}
    return Response(dump_with_raw(job.status, "result", job.result or b"null"), 200, headers, JSON)
