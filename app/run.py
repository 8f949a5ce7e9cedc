"""The two processes: the API, and a worker by itself."""

import atexit
import gc
import logging
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable, Sequence
from pathlib import Path

import uvicorn

from eupas.model.errors import EupasError

from . import logs
from .api import create_app
from .connections import ImpatientProtocol
from .jobs.records import KINDS
from .service import Service, open_service
from .settings import MAX_WAIT_SECONDS, ServiceSettings, is_loopback

log = logging.getLogger(__name__)


def run_api(
    folders: Sequence[Path], settings: ServiceSettings, on_ready: Callable[[str, Service], None]
) -> None:
    """Serve until SIGTERM or Ctrl+C, then drain. `on_ready` hears the address."""
    if not is_loopback(settings.host) and not settings.api_key:
        raise EupasError(
            f"Other machines could reach {settings.host}, so it needs an API key. Set "
            "EUPAS_API_KEY to a long random text, such as the output of `openssl rand -hex 32`."
        )
    if not settings.worker and not settings.redis_url:
        raise EupasError("--no-worker needs --redis, through which other workers get the jobs.")
    logs.configure(settings.log_level, settings.secrets)
    # A read may wait for the GIL several times, and by default a job keeps it for 5 ms each time.
    sys.setswitchinterval(0.0005)
    # Collecting while torch loads slows the start, and over its modules later would stall reads.
    gc.disable()
    with (
        _bind(settings.host, settings.port) as listener,
        open_service(folders, settings) as service,
    ):
        config = uvicorn.Config(
            create_app(service),
            http=ImpatientProtocol,
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            timeout_graceful_shutdown=MAX_WAIT_SECONDS + 5,
        )
        server = uvicorn.Server(config)
        # Uvicorn raises the signal again once it has drained, which would cut off the worker.
        _on_stop_signal(lambda: setattr(server, "should_exit", True))
        gc.freeze()
        gc.enable()
        listener.listen(config.backlog)
        on_ready(_address(listener), service)
        server.run([listener])
    _prepare_exit()


def run_worker(folders: Sequence[Path], settings: ServiceSettings) -> None:
    """Compute jobs from Redis until SIGTERM or Ctrl+C, then drain."""
    if not settings.redis_url:
        raise EupasError("A worker takes its jobs from Redis. Give --redis or EUPAS_REDIS_URL.")
    logs.configure(settings.log_level, settings.secrets)
    stop = threading.Event()
    with open_service(folders, settings) as service:
        _on_stop_signal(stop.set)
        log.info("Waiting for jobs.", extra={"fields": {"checkpoints": service.catalog.digests}})
        stop.wait()
    _prepare_exit()


def _prepare_exit() -> None:
    log.info("Stopped.")
    if any(thread.name in KINDS for thread in threading.enumerate()):
        # A job is stuck in one long step, and torch aborts if Python shuts down around it.
        atexit.register(os._exit, 0)


def _bind(host: str, port: int) -> socket.socket:
    """Claims the port before the slow loading, and accepts nothing until `listen`."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    # Asyncio turns off Nagle's delay only on sockets that name their protocol.
    listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except OSError as error:
        listener.close()
        raise EupasError(
            f"Cannot listen on {host} port {port}: {error.strerror}. Choose another --host or "
            "--port."
        ) from None
    return listener


def _address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _on_stop_signal(stop: Callable[[], None]) -> None:
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop())
