import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from threading import Event

import numpy as np

from eupas.model.storage.checkpoint import load_checkpoint, save_checkpoint
from tests import servers
from tests.app import faulty
from tests.app.calls import attack, metric, scenario
from tests.servers import eventually, finished


def test_reloading_under_load_fails_and_mixes_nothing(
    stack, redis, checkpoint_dir, retrained_dir, tmp_path
):
    folder = shutil.copytree(checkpoint_dir, tmp_path / "served")
    versions = {c.digest: c for c in map(load_checkpoint, (retrained_dir, checkpoint_dir))}
    # The worker notices each change later than the API does.
    stack.enter_context(servers.worker(folder, redis_url=redis.url, reload_seconds=0.4))
    options = {"redis_url": redis.url, "reload_seconds": 0.05}
    api = stack.enter_context(servers.serve(folder, "--no-worker", **options)).http
    stop, seen, scales = Event(), set(), count()

    def load():
        while not stop.wait(0.01):
            response = api.get("/regions/5/embedding").raise_for_status()
            stored = versions[response.headers["X-Checkpoint"]]
            assert response.json()["embedding"] == stored.embeddings[5].tolist()
            for response in (api.post("/predict/crime"), scenario(api, 1 + next(scales) / 1e6)):
                stored = versions[response.headers["X-Checkpoint"]]
                rows = finished(api, response)["predictions"]
                crime = stored.estimates.prediction[:, stored.city.target_column("crime")]
                for field in ("prediction", "baseline"):
                    np.testing.assert_allclose([row[field] for row in rows], crime, rtol=1e-2)
            seen.add(stored.digest)

    with ThreadPoolExecutor(3) as pool:
        clients = [pool.submit(load) for _ in range(3)]
        try:
            for digest in [*versions] * 2:
                save_checkpoint(versions[digest], folder)
                eventually(lambda d=digest: api.get("/model").json()["checkpoint"] == d)
                seen.clear()
                eventually(lambda d=digest: d in seen or any(c.done() for c in clients))
            (folder / "manifest.json").write_text("{")
            eventually(lambda: metric(api, "eupas_checkpoint_refused"))
        finally:
            stop.set()
    for client in clients:
        client.result()
    assert api.get("/model").json()["checkpoint"] == digest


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
