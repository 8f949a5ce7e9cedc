"""Each kind of server and URL that docs/redis.md names."""

import subprocess
from contextlib import contextmanager

import pytest

from eupas.app.errors import UnavailableError
from eupas.app.jobs.redis_connection import RedisConnection
from tests import needs, servers
from tests.app.calls import attack, problem, running_attack, scenario
from tests.app.faulty import SLOW
from tests.servers import ended, eventually, redis_server


@contextmanager
def password(folder):
    with redis_server(password="p@ss/word") as server:
        yield server, f"{server.url}/2"


@contextmanager
def unix_socket(folder):
    with redis_server("--unixsocket", folder / "s") as server:
        yield server, f"unix://{server.url.partition('//')[2].partition('@')[0]}@{folder}/s"


@contextmanager
def tls(folder):
    def certify(name, *options):
        key = f"-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout {name}.key"
        request = f"req -x509 {key} -subj /CN={name} -out {name}.pem".split()
        command = [needs.program("openssl"), *request, *options]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)

    certify("ca", "-addext", "keyUsage=keyCertSign")
    certify("own", "-CA", "ca.pem", "-CAkey", "ca.key", "-addext", "subjectAltName=IP:127.0.0.1")
    port = servers.free_port()
    files = ["--tls-cert-file", folder / "own.pem", "--tls-key-file", folder / "own.key"]
    with redis_server("--tls-port", port, "--tls-auth-clients", "no", *files) as server:
        url = server.url.replace("redis:", "rediss:").replace(f":{server.port}", f":{port}")
        yield server, f"{url}?ssl_ca_certs={folder}/ca.pem"


@contextmanager
def valkey(folder):
    with redis_server(program="valkey-server") as server:
        yield server, server.url


@contextmanager
def cluster_node():
    bus = servers.free_port()
    with redis_server("--cluster-enabled", "yes", "--cluster-port", bus) as node:
        node.bus = bus
        yield node


def is_up(node):
    return node.client.cluster("info")["cluster_state"] == "ok"


@contextmanager
def cluster(folder):
    with cluster_node() as node:
        node.client.cluster("addslotsrange", 0, 16_383)
        eventually(lambda: is_up(node))
        yield node, node.url


@contextmanager
def cluster_through_another_node(folder):
    with cluster_node() as other, cluster(folder) as (owner, _):
        other.client.cluster("meet", "127.0.0.1", owner.port, owner.bus)
        eventually(lambda: is_up(other))
        yield owner, other.url


@pytest.mark.parametrize(
    "kind", [password, unix_socket, tls, valkey, cluster, cluster_through_another_node]
)
def test_jobs_run_are_cancelled_and_end_when_it_is_full(kind, open_api, gate, tmp_path_factory):
    with kind(tmp_path_factory.mktemp("r")) as (server, url):
        open_api(redis_url=url, cache_mb=0.001)
        api = open_api(redis_url=url, worker=False)
        seen = [scenario(api, scale).headers["X-Cache"] for scale in (2, 2, 3, 2)]
        assert seen == ["miss", "hit", "miss", "miss"]
        assert api.delete(running_attack(api, SLOW)).json()["status"] == "cancelled"

        accepted = [running_attack(api, SLOW), attack(api, wait=0).headers["Location"]]
        server.client.config_set("maxmemory", 1)
        assert "out of memory" in problem(scenario(api, 4), 503)
        gate.touch()
        assert [ended(api, location)["error"]["status"] for location in accepted] == [507, 507]
        server.client.config_set("maxmemory", 0)
        assert attack(api).status_code == 200
        assert server.client.acl_log() == []


def test_an_unknown_authority_is_refused_and_named(tmp_path, caplog):
    with tls(tmp_path) as (_, url), pytest.raises(UnavailableError):
        RedisConnection(url.partition("?")[0]).run(lambda redis: redis.xlen("eupas:a"))
    assert "SSLCertVerificationError" in caplog.text
