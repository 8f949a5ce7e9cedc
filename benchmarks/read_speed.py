"""Reads over HTTP, beside a bare FastAPI route and LitServe, under wrk on loopback.

EUPAS runs with its defaults: metrics on, and a log line for each request. The peers log nothing
and return bytes encoded beforehand. Requests cycle through the regions.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx

from benchmarks import commands
from benchmarks.markdown import print_table
from tests import servers

CONNECTIONS = 16
MAX_CYCLED = 1_000
LUA = """
local requests, n = {}, 0
function init(args)
  for line in io.lines(args[1]) do
    requests[#requests + 1] = {line:match("(%u+) (%S+) (.*)")}
  end
end
function request()
  n = n + 1
  local method, path, body = unpack(requests[n % #requests + 1])
  path = path:gsub("UNIQUE", n)
  local headers = {["Content-Type"] = "application/json"}
  return wrk.format(method, path, headers, body ~= "" and body or nil)
end
function done(summary, latency)
  local e = summary.errors
  print(summary.requests / summary.duration * 1e6, latency:percentile(99) / 1e3,
        e.connect + e.read + e.write + e.status + e.timeout)
end
"""


@dataclass(frozen=True)
class Wrk:
    folder: Path
    seconds: int

    def run(self, url: str, requests: list[str]) -> tuple[float, float]:
        """Requests a second and the p99 in ms. Each request is a line `METHOD PATH BODY`."""
        script, lines = self.folder / "cycle.lua", self.folder / "requests"
        script.write_text(LUA)
        lines.write_text("\n".join(requests).replace("UNIQUE", f"{time.time_ns()}-UNIQUE"))
        options = ["-t1", f"-c{CONNECTIONS}", f"-d{self.seconds}s", "-s", script]
        output = subprocess.check_output(["wrk", *options, url, "--", lines], text=True)
        rate, p99, errors = map(float, output.splitlines()[-1].split())
        if errors:
            raise SystemExit(f"{errors:.0f} requests to {url} failed:\n{output}")
        return rate, p99


def generated_checkpoint(folder: Path, regions: int, seed: int = 0) -> Path:
    """Briefly trained, since the weights do not affect the speed of serving."""
    city, checkpoint = folder / "city", folder / "checkpoint"
    commands.eupas("generate", "-o", city, "--regions", regions)
    commands.eupas("train", city, "-o", checkpoint, "--epochs", 5, "--seed", seed)
    return checkpoint


@contextmanager
def peer(python: str, name: str, answers: Path) -> Iterator[str]:
    port = servers.free_port()
    url = f"http://127.0.0.1:{port}"

    def answers_requests() -> bool:
        with suppress(httpx.TransportError):
            path = "/health" if name == "litserve" else "/embedding"
            return httpx.get(url + path, trust_env=False).is_success
        return False

    script = Path(__file__).with_name("read_peers.py")
    with servers.running([python, script, name, answers, port]) as process:
        try:
            servers.eventually(answers_requests)
            yield url
        finally:
            process.terminate()


def our_requests(ids: list[str], target: str, dated: bool) -> dict[str, list[str]]:
    reads = {
        "embedding": [f"GET /regions/{i}/embedding " for i in ids],
        "one": [f"POST /predict/{target} {json.dumps({'region_ids': [i]})}" for i in ids],
        "all": [f"POST /predict/{target} {{}}"],
    }
    for read in ("one", "all") if dated else ():
        reads[f"forecast-{read}"] = [line.replace("predict", "forecast", 1) for line in reads[read]]
    return reads


def collect_answers(http: httpx.Client, ours: dict[str, list[str]]) -> dict[str, str]:
    answers = {}
    for read, requests in ours.items():
        for n, line in enumerate(requests):
            method, path, body = line.split(" ", 2)
            response = http.request(method, path, json=json.loads(body) if body else None)
            answers[f"{read} {n}"] = response.raise_for_status().text
    return answers


def compare(
    wrk: Wrk, url: str, bare: str, lit: str | None, ours: dict[str, list[str]], rounds: int
):
    titles = {"embedding": "Embedding", "one": "Prediction, one region", "all": "Prediction, all"}
    titles |= {"forecast-one": "Forecast, one region", "forecast-all": "Forecast, all"}
    rows = {}
    for read, requests in ours.items():
        runs = [(url, requests), (bare, [f"{requests[0].split()[0]} /{read} "])]
        if lit:
            keys = range(len(requests))
            runs.append((lit, [f'POST /predict {{"key": "{read} {n}"}}' for n in keys]))
        rates = [[wrk.run(*run)[0] for run in runs] for _ in range(rounds)]
        eupas, *peers = map(statistics.median, zip(*rates, strict=True))
        cells = [cell for rate in peers for cell in (f"{rate:,.0f}", f"{eupas / rate:.2f}")]
        # A query that was never sent before misses the cache of reads.
        unique = ["{} {}?n=UNIQUE {}".format(*line.split(" ", 2)) for line in requests]
        uncached = wrk.run(url, unique)[0]
        rows[titles[read]] = [f"{eupas:,.0f}", *cells, f"{uncached:,.0f}"]
    others = ["Bare route", "Ratio", *(["LitServe", "Ratio"] if lit else [])]
    print_table("Requests a second", ["EUPAS", *others, "EUPAS, uncached"], rows)


def under_attack(wrk: Wrk, eupas: servers.Process, ours: dict[str, list[str]]) -> None:
    rows = {}
    reads = {"Embedding": ours["embedding"], "Prediction, all": ours["all"]}
    idle = {title: wrk.run(eupas.url, requests)[1] for title, requests in reads.items()}
    job = eupas.http.post("/robustness/pgd?wait=0", json={"steps": 2_000, "restarts": 4})
    location = job.headers["Location"]
    servers.eventually(lambda: eupas.http.get(location).json()["progress"], seconds=600)
    for title, requests in reads.items():
        rate, p99 = wrk.run(eupas.url, requests)
        rows[title] = [f"{idle[title]:.1f}", f"{p99:.1f}", f"{rate:,.0f}"]
    print_table("p99 in ms", ["Idle", "During a PGD attack", "Reads a second during it"], rows)
    if eupas.http.get(location).json()["status"] != "running":
        raise SystemExit("The attack ended before the reads did.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--regions", type=int, default=180, help="of the generated city")
    parser.add_argument("--checkpoint", type=Path, help="serve this instead")
    parser.add_argument("--litserve", metavar="PYTHON", help="an interpreter that has LitServe")
    parser.add_argument("--seconds", type=int, default=2, help="of each wrk run")
    parser.add_argument("--rounds", type=int, default=3, help="the median is reported")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        checkpoint = options.checkpoint or generated_checkpoint(folder, options.regions)
        start = time.perf_counter()
        eupas = stack.enter_context(servers.serve(checkpoint.absolute()))
        eupas.http.get("/readyz").raise_for_status()
        ready = time.perf_counter() - start
        card = eupas.http.get("/model").json()
        print(f"{card['city']}, {card['regions']:,} regions. Ready in {ready:.1f} s.")

        regions = eupas.http.get("/regions", params={"limit": MAX_CYCLED}).json()["regions"]
        ids, target = [region["region_id"] for region in regions], card["targets"][0]
        ours = our_requests(ids, target, target in card["histories"])
        answers, wrk = folder / "answers.json", Wrk(folder, options.seconds)
        answers.write_text(json.dumps(collect_answers(eupas.http, ours)))
        with ExitStack() as peers:
            bare = peers.enter_context(peer(sys.executable, "bare", answers))
            python = options.litserve
            lit = python and peers.enter_context(peer(python, "litserve", answers))
            compare(wrk, eupas.url, bare, lit, ours, options.rounds)
        under_attack(wrk, eupas, ours)


if __name__ == "__main__":
    main()
