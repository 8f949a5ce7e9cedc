"""`eupas serve` and `eupas worker`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from eupas.commands.options import DEVICE, DeviceName

if TYPE_CHECKING:
    from eupas.app.service import Service

Checkpoints = Annotated[
    list[Path],
    typer.Argument(metavar="CHECKPOINT...", help="Checkpoint folders. The first is the default."),
]
Redis = Annotated[
    str | None,
    typer.Option(metavar="URL", help="Redis, for the cache and the queue. Also EUPAS_REDIS_URL."),
]
Device = Annotated[DeviceName | None, DEVICE]


def serve(
    checkpoints: Checkpoints,
    host: Annotated[
        str | None,
        typer.Option(help="Default: 127.0.0.1. Any address but loopback needs EUPAS_API_KEY."),
    ] = None,
    port: Annotated[int | None, typer.Option(help="Default: 8000.")] = None,
    redis: Redis = None,
    no_worker: Annotated[
        bool, typer.Option("--no-worker", help="Leave all computing to `eupas worker`.")
    ] = False,
    device: Device = None,
) -> None:
    """Serve the HTTP API and the map page."""
    worker = False if no_worker else None
    serve_folders(checkpoints, host=host, port=port, redis_url=redis, worker=worker, device=device)


def worker(checkpoints: Checkpoints, redis: Redis = None, device: Device = None) -> None:
    """Compute the jobs that `eupas serve --redis` queues."""
    from eupas.app.run import run_worker
    from eupas.app.settings import ServiceSettings

    run_worker(checkpoints, ServiceSettings.load(redis_url=redis, device=device, worker=True))


def serve_folders(folders: Sequence[Path], **options: object) -> None:
    """Serve until stopped. `options` are fields of ServiceSettings, and None leaves one unset."""
    from eupas.app.run import run_api
    from eupas.app.settings import ServiceSettings

    run_api(folders, ServiceSettings.load(**options), on_ready=_print_addresses)


def _print_addresses(address: str, service: "Service") -> None:
    from urllib.parse import quote

    from eupas.model.analysis.base_words import transferred_caution

    for name, checkpoint in service.catalog.checkpoints.items():
        regions = "synthetic regions" if checkpoint.city.synthetic else "regions"
        typer.echo(f"Serving {name}: {len(checkpoint.city):,} {regions}, {checkpoint.digest}")
        for caution in transferred_caution(checkpoint.city.transferred):
            typer.echo(f"  {caution}")
    city = service.catalog.select(None)[1].city
    curl = 'curl -H "Authorization: Bearer $EUPAS_API_KEY"' if service.settings.api_key else "curl"
    if city.targets:
        request = f"-X POST {address}/predict/{quote(next(iter(city.targets)), safe='')}"
    else:
        request = f"{address}/regions/{quote(city.ids[0], safe='')}/similar"
    typer.echo(f"Map:  {address}/\nDocs: {address}/docs\nTry:  {curl} {request}")
