import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from threading import Event

from eupas.model.storage.checkpoint import load_checkpoint, save_checkpoint
from tests import servers
from tests.app import faulty
from tests.app.calls import attack, metric, scenario
from tests.servers import eventually, finished


def test_two_replicas_and_two_workers_swap_a_checkpoint_under_load(
    stack, redis, checkpoint_dir, retrained_dir, tmp_path, open_api
):
    folder = shutil.copytree(checkpoint_dir, tmp_path / "served")
    sources = {load_checkpoint(source).digest: source for source in (retrained_dir, checkpoint_dir)}

    def start(kind, seconds, *options):
        process = kind(folder, *options, redis_url=redis.url, reload_seconds=seconds)
        return stack.enter_context(process)

    # Each process notices a change at another moment.
    workers = [start(servers.worker, seconds) for seconds in (0.1, 0.4)]
    apis = [start(servers.serve, seconds, "--no-worker").http for seconds in (0.05, 0.5)]
    stop, answers, numbers = Event(), [], count(1)

    def load(api, other):
        while not stop.wait(0.01):
            n = next(numbers)
            for ask in (
                lambda http, n=n: http.get(f"/regions/{n % 60}/embedding"),
                lambda http: http.post("/predict/crime"),
                lambda http, n=n: scenario(http, 2 + n / 100, wait=n % 2),
            ):
                response = ask(api)
                answers.append((response.headers["X-Checkpoint"], ask, finished(other, response)))

    def serves(digest):
        for client in clients:
            if client.done():
                client.result()
        return {served for served, _, _ in answers[-30:]} == {digest} and all(
            api.get("/model").json()["checkpoint"] == digest for api in apis
        )

    with ThreadPoolExecutor(4) as pool:
        clients = [pool.submit(load, *order) for order in (apis, apis[::-1]) * 2]
        try:
            for digest in [*sources] * 2:
                save_checkpoint(load_checkpoint(sources[digest]), folder)
                eventually(lambda d=digest: serves(d))
            assert all("done" in worker.logged("outcome") for worker in workers)
            assert workers[0].terminate() == 0
            (folder / "manifest.json").write_text("{")
            eventually(lambda: all(metric(api, "eupas_checkpoint_refused") for api in apis))
        finally:
            stop.set()
    assert serves(digest)

    alone = {digest: open_api(source) for digest, source in sources.items()}
    for digest, ask, answer in answers:
        assert answer == finished(alone[digest], ask(alone[digest]))
    first, second = (scenario(api).json()["predictions"] for api in alone.values())
    assert first != second


def test_sigterm_lets_a_request_in_flight_finish(checkpoint_dir, gate):
    with servers.serve(checkpoint_dir, module=faulty.MODULE) as api, ThreadPoolExecutor() as pool:
        response = pool.submit(attack, api.http, faulty.SLOW, wait=10)
        api.http.post("/robustness/push?wait=0", json={"region_id": 1, "steps": 2_000})
        eventually(lambda: metric(api.http, "eupas_queue_depth") == 2)
        api.popen.terminate()
        eventually(lambda: not servers.accepts_connections(api.url))
        gate.touch()
        assert response.result().status_code == 200
        assert api.popen.wait(60) == 0
