"""Starting and stopping, and what reaches the log."""

import json
import socket
import subprocess
import sys

import pytest

from eupas.app.run import run_api, run_worker
from eupas.app.settings import ServiceSettings
from eupas.model.errors import EupasError
from tests import servers
from tests.app.calls import problem, scenario


@pytest.mark.parametrize(
    ("settings", "remedy"),
    [
        ({"host": "0.0.0.0"}, "Set EUPAS_API_KEY"),
        ({"host": "::"}, "Set EUPAS_API_KEY"),
        ({"worker": False}, "needs --redis"),
    ],
)
def test_an_unsafe_or_useless_service_does_not_start(tmp_path, settings, remedy):
    with pytest.raises(EupasError, match=remedy):
        run_api([tmp_path], ServiceSettings.load(**settings), on_ready=None)


def test_a_worker_needs_redis(tmp_path):
    with pytest.raises(EupasError, match="--redis"):
        run_worker([tmp_path], ServiceSettings.load())


def test_a_busy_port_is_named(checkpoint_dir):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        command = [sys.executable, "-m", "eupas", "serve", checkpoint_dir, "--port", port]
        result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert result.returncode == 1 and f"port {port}: Address already in use" in result.stderr


def test_options_override_variables_and_empty_variables_are_unset(monkeypatch):
    for name, value in {"PORT": "1", "QUEUE_LIMIT": "2", "API_KEY": ""}.items():
        monkeypatch.setenv(f"EUPAS_{name}", value)
    settings = ServiceSettings.load(port=3, queue_limit=None)
    assert (settings.port, settings.queue_limit, settings.api_key) == (3, 2, None)


def test_the_port_that_kubernetes_injects_is_no_setting(monkeypatch):
    monkeypatch.setenv("EUPAS_PORT", "tcp://10.96.0.7:80")
    assert (ServiceSettings.load().port, ServiceSettings.load(port=3).port) == (8000, 3)


def test_the_key_may_come_from_a_file_that_is_not_empty(tmp_path):
    path = tmp_path / "key"
    path.write_text("sesame\n")
    assert ServiceSettings.load(api_key_file=path).secrets == ["sesame"]
    assert ServiceSettings.load(api_key_file=path, api_key="given").secrets == ["given"]
    path.write_text("\n")
    with pytest.raises(EupasError, match="EUPAS_API_KEY"):
        ServiceSettings.load(api_key_file=path)


@pytest.mark.parametrize(
    "settings",
    [
        {"redis_url": "redis://:hunter2/x@localhost"},
        {"redis_url": "hunter2@localhost"},
        {"redis_url": "redis://localhost?pasword=hunter2"},
        {"api_key": "hunter2 \n"},
    ],
)
def test_a_bad_secret_is_refused_without_being_quoted(settings):
    with pytest.raises(EupasError, match=f"EUPAS_{next(iter(settings)).upper()}") as error:
        ServiceSettings.load(**settings)
    assert "hunter2" not in str(error.value)


def test_an_api_replica_loads_no_torch_and_no_file_reader(checkpoint_dir, redis):
    script = f"""
import sys, pathlib, eupas.app.run as run
settings = run.ServiceSettings.load(worker=False, redis_url={redis.url!r})
with run.open_service([pathlib.Path({str(checkpoint_dir)!r})], settings) as service:
    run.create_app(service)
print(*{{"torch", "duckdb", "pyogrio", "pyarrow"}}.intersection(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""


def test_logs_are_json_with_request_ids_and_without_secrets(checkpoint_dir):
    key, password = "key-4f1c9a", "password-77d2"
    with (
        servers.redis_server(password=password) as redis,
        servers.serve(checkpoint_dir, "--no-worker", "--redis", redis.url, api_key=key) as api,
    ):
        api.http.get(f"/regions/{key}?api_key={key}", headers={"X-Request-ID": "trace-1"})
        assert scenario(api.http, wait=0).status_code == 202
        redis.client.config_set("requirepass", "changed")
        redis.client.client_kill_filter(_type="normal")
        shown = problem(scenario(api.http), 503)
        shown += "".join(api.http.get(path).text for path in ("/metrics", "/readyz", "/model"))
        assert api.terminate() == 0
        log = api.log
    assert key not in log + shown and password not in log + shown
    lines = [json.loads(line) for line in log.splitlines() if line.startswith("{")]
    assert [line["status"] for line in lines if line["request_id"] == "trace-1"] == [422]
    assert any("Redis is not answering" in line["message"] for line in lines)


def test_head_answers_as_get_does(checkpoint_dir):
    with servers.serve(checkpoint_dir) as api:
        for path in ("/", "/healthz", "/regions/1/embedding"):
            head, get = api.http.head(path), api.http.get(path)
            assert (head.status_code, head.content) == (200, b"")
            assert head.headers["Content-Length"] == get.headers["Content-Length"]
