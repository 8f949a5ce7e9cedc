"""Trains and serves from a built image. `make image-test` runs it, and `make test` does not.

The containers share the host's network and listen on loopback, beside the host's `redis-server`.
"""

import json
import os
import subprocess
import uuid
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import psutil
import pytest

from tests import servers

ENGINE, IMAGE = os.environ["ENGINE"], os.environ["IMAGE"]
KEY = uuid.uuid4().hex


def engine(*arguments):
    return subprocess.check_output([ENGINE, *arguments], text=True).strip()


def stop(process):
    """Docker passes SIGTERM on, and Buildah answers it by killing the container."""
    outer = psutil.Process(process.popen.pid)
    inner = [child for child in outer.children(recursive=True) if child.name() == "eupas"]
    (inner[0] if ENGINE == "buildah" else outer).terminate()
    return process.popen.wait(60)


@pytest.fixture(scope="module")
def config():
    if ENGINE == "buildah":
        return json.loads(engine("inspect", "--type", "image", IMAGE))["Docker"]["config"]
    return json.loads(engine("image", "inspect", IMAGE))[0]["Config"]


@pytest.fixture(scope="module")
def start():
    """`buildah run` takes a working container, and `docker run` an image."""
    source = engine("from", "--pull-never", IMAGE) if ENGINE == "buildah" else IMAGE
    fixed = [] if ENGINE == "buildah" else ["--rm", "--read-only", "--tmpfs", "/tmp"]

    @contextmanager
    def start(command, volume=None, **settings):
        options = [*fixed, "--network", "host", *(["--volume", volume] if volume else [])]
        for name, value in settings.items():
            options += ["--env", f"EUPAS_{name.upper()}={value}"]
        with servers.running([ENGINE, "run", *options, source, *command]) as process:
            try:
                yield process
            finally:
                process.terminate()  # SIGKILL would stop the engine's client alone.

    yield start
    if ENGINE == "buildah":
        engine("rm", source)


@pytest.fixture(scope="module")
def run(start):
    def run(command, volume=None, **settings):
        with start(command, volume, **settings) as process:
            assert process.popen.wait(600) == 0, process.log
            return process.log

    return run


@pytest.fixture
def volume():
    """As a new disk arrives, with a lost+found that the image's user cannot read."""
    with TemporaryDirectory() as folder:
        Path(folder).chmod(0o777)
        Path(folder, "lost+found").mkdir(0o700)
        yield Path(folder)


def test_it_trains_and_serves_with_a_worker_and_redis(config, start, run, volume):
    writable, read_only = (f"{volume}:/data/checkpoint:{mode}" for mode in ("rw", "ro"))
    train = "eupas generate --regions 40 -o /tmp/c && eupas train /tmp/c -o checkpoint --epochs {}"
    assert run(["id", "-u"]).split()[-1] == "10001"
    run(["sh", "-c", train.format(20)], writable)

    with ExitStack() as stack:
        redis_url = stack.enter_context(servers.redis_server()).url
        port = servers.free_port()
        settings = {"host": "127.0.0.1", "port": port, "api_key": KEY, "redis_url": redis_url}
        worker = stack.enter_context(
            start(["eupas", "worker", "checkpoint"], read_only, redis_url=redis_url)
        )
        api = stack.enter_context(start(config["Cmd"], read_only, worker=False, **settings))
        worker.wait_for_log("Waiting for jobs")
        api.wait_for_log("Try: ")
        http = stack.enter_context(
            httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False)
        )
        run(config["Healthcheck"]["Test"][1:], port=port)
        assert http.get("/").status_code == 200
        assert http.get("/model").status_code == 401
        http.headers["Authorization"] = f"Bearer {KEY}"
        for route, rows in [("predict", "predictions"), ("forecast", "forecasts")]:
            assert len(servers.finished(http, http.post(f"/{route}/crime", json={}))[rows]) == 40

        def attacked():
            servers.eventually(lambda: http.get("/readyz?strict=true").is_success)
            return servers.finished(http, http.post("/robustness/fgsm", json={}))["checkpoint"]

        first = attacked()
        log = run(["sh", "-c", train.format(10)], writable)
        second = log.partition("Wrote checkpoint ")[2].split()[0]
        servers.eventually(lambda: http.get("/model").json()["checkpoint"] == second)
        assert attacked() == second != first
        for process in (api, worker):
            assert stop(process) == 0, process.log
