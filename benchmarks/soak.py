"""Mixed traffic on loopback against an API replica, a worker and Redis, with reloads.

It fails if any request does. The caches are small, so that they fill early and any later growth
in memory is a leak.
"""

import argparse
import random
import shutil
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import httpx
import psutil

from benchmarks.markdown import print_table
from benchmarks.read_speed import generated_checkpoint
from eupas.model.storage.checkpoint import load_checkpoint, save_checkpoint
from tests import servers

CLIENTS = 4
SAMPLES = 8
SHARES = {"read": 900, "mistake": 20, "scenario": 70, "explanation": 4, "clusters": 5, "attack": 1}


def send(http: httpx.Client, kind: str, regions: int, rng: random.Random) -> None:
    region = rng.randrange(regions)
    if kind == "mistake":
        assert http.get(f"/regions/none-{rng.random()}").status_code == 404
        return
    if kind == "read":
        paths = [f"/regions/{region}{view}" for view in ("", "/embedding", "/similar")]
        paths += [f"/regions?offset={region}&limit=20", "/regions.geojson", "/model", "/metrics"]
        if rng.random() < 0.3:
            response = http.post("/predict/crime", json={"region_ids": [region]})
        else:
            response = http.get(rng.choice(paths))
    elif kind == "scenario":
        edit = {"region_id": region, "table": "trips", "scale": rng.uniform(0.5, 2)}
        response = http.post("/predict/crime", json={"scenario": [edit]})
    elif kind == "explanation":
        response = http.get(f"/regions/{region}/explanation?target=crime")
    elif kind == "clusters":
        response = http.get(f"/clusters/land-use?k={rng.randint(2, 10)}")
    else:
        body = {"tasks": ["crime"], "seed": rng.randrange(2**32)}
        response = http.post("/robustness/fgsm?wait=0", json=body)
    if response.status_code != 200:
        servers.finished(http, response)


def client(http: httpx.Client, seed: int, regions: int, until: float) -> Counter[str]:
    rng, counts = random.Random(seed), Counter[str]()
    while time.monotonic() < until:
        (kind,) = rng.choices(list(SHARES), list(SHARES.values()))
        counts[kind] += 1
        try:
            send(http, kind, regions, rng)
        except (AssertionError, httpx.HTTPError) as error:
            counts["errors"] += 1
            print(f"A {kind} failed: {error!r}")
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--regions", type=int, default=180, help="of the generated city")
    parser.add_argument("--seconds", type=int, default=60)
    options = parser.parse_args()
    with ExitStack() as stack:
        root = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folders = [generated_checkpoint(root / str(n), options.regions, seed=n) for n in (0, 1)]
        versions = [load_checkpoint(folder) for folder in folders]
        served = shutil.copytree(folders[0], root / "served")
        redis = stack.enter_context(servers.redis_server())
        settings = {"redis_url": redis.url, "cache_mb": 2}
        worker = stack.enter_context(servers.worker(served, **settings))
        api = stack.enter_context(servers.serve(served, "--no-worker", **settings))
        processes = [psutil.Process(server.popen.pid) for server in (api, worker, redis)]

        pool = stack.enter_context(ThreadPoolExecutor(CLIENTS))
        start = time.monotonic()
        until = start + options.seconds
        runs = [pool.submit(client, api.http, n, options.regions, until) for n in range(CLIENTS)]
        rows = {}
        for sample in range(1, SAMPLES + 1):
            save_checkpoint(versions[sample % 2], served)
            time.sleep(options.seconds / SAMPLES)
            memory = [f"{p.memory_info().rss / 1e6:.0f}" for p in processes]
            rows[f"{time.monotonic() - start:.0f}"] = memory
        counts = sum((run.result() for run in runs), Counter[str]())
    print_table("Seconds", ["API, MB", "Worker, MB", "Redis, MB"], rows)
    sent = ", ".join(f"{kind} {counts[kind]:,}" for kind in SHARES)
    print(f"\nRequests: {sent}. Reloads: {SAMPLES}. Errors: {counts['errors']}.")
    raise SystemExit(1 if counts["errors"] else 0)


if __name__ == "__main__":
    main()
