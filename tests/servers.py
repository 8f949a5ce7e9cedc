"""Real `eupas serve`, `eupas worker` and `redis-server` processes, on loopback and free ports.

Each is a context manager that waits until the process is ready and stops it on the way out.
Keyword arguments are service settings: `serve(folder, api_key="...", wait_seconds=0)`.
"""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import httpx
import redis

from tests import needs

START_SECONDS = 120


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def accepts_connections(url):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", httpx.URL(url).port)) == 0


def eventually(look, seconds=60):
    """The first true value that `look` returns."""
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, f"still not so after {seconds} s"
        time.sleep(0.05)
    return found


class Process:
    """`url` is its address. An API process also has `http`, a client that sends its key."""

    url = None
    http = None

    def __init__(self, command, log_path, settings):
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("EUPAS_")}
        own = {f"EUPAS_{name.upper()}": str(value) for name, value in settings.items()}
        self._log_path = log_path
        with log_path.open("wb") as log:
            self.popen = subprocess.Popen(
                command, stdout=log, stderr=log, env=inherited | own, cwd=needs.ROOT
            )

    @property
    def log(self):
        return self._log_path.read_text()

    def logged(self, field):
        """The field's value in each JSON line that has it."""
        lines = [json.loads(line) for line in self.log.splitlines() if line.startswith("{")]
        return [line[field] for line in lines if field in line]

    def wait_for_log(self, text):
        eventually(lambda: text in self.log or self.popen.poll() is not None, START_SECONDS)
        assert text in self.log, self.log

    def kill(self):
        self.popen.kill()
        self.popen.wait()

    def terminate(self):
        """Send SIGTERM and return the exit status."""
        self.popen.terminate()
        return self.popen.wait(60)

    @contextmanager
    def frozen(self):
        self.popen.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.popen.send_signal(signal.SIGCONT)


@contextmanager
def running(command, **settings):
    with tempfile.TemporaryDirectory() as folder:
        process = Process([str(part) for part in command], Path(folder) / "log", settings)
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def serve(*arguments, module="eupas", port=0, **settings):
    """`arguments` are checkpoint folders and options."""
    command = [sys.executable, "-m", module, "serve", *arguments, "--port", port]
    with running(command, **settings) as process:
        process.wait_for_log("Try: ")
        process.url = process.log.partition("Map:")[2].split()[0].removesuffix("/")
        key = {"Authorization": f"Bearer {settings['api_key']}"} if "api_key" in settings else {}
        client = httpx.Client(base_url=process.url, headers=key, timeout=60, trust_env=False)
        with client as process.http:
            yield process


@contextmanager
def worker(*arguments, module="eupas", **settings):
    with running([sys.executable, "-m", module, "worker", *arguments], **settings) as process:
        process.wait_for_log("Waiting for jobs")
        yield process


@contextmanager
def redis_server(*options, port=None, password=None, program="redis-server"):
    """It keeps nothing on disk. Start another on the same `port` to restart it empty.

    `client` may do anything. Without a `password`, `url` has only the rights that the manual lists.
    """
    port = port or free_port()
    manual = (needs.ROOT / "docs/redis.md").read_text()
    user = manual.partition("ACL SETUSER")[2].partition("```")[0].split()
    access = ["--requirepass", password] if password else ["--user", *user]
    with tempfile.TemporaryDirectory() as folder:
        place = ["--port", port, "--bind", "127.0.0.1", "--save", "", "--dir", folder]
        with running([needs.program(program), *place, *access, *options]) as process:
            process.wait_for_log("Ready to accept")
            login = f":{quote(password, safe='')}" if password else "eupas:PASSWORD"
            process.port, process.url = port, f"redis://{login}@127.0.0.1:{port}"
            with redis.Redis("127.0.0.1", port, password=password) as process.client:
                yield process


def finished(http, response):
    """The result of a computation, whether it came at once or as a job."""
    if response.status_code != 202:
        assert response.status_code == 200, response.text
        return response.json()
    job = ended(http, response.headers["Location"])
    assert job["status"] == "done", job
    return job["result"]


def ended(http, location):
    """A job's state once it is no longer queued or running."""

    def look():
        job = http.get(location, params={"wait": 5}).raise_for_status().json()
        return job["status"] not in ("queued", "running") and job

    return eventually(look, START_SECONDS)
