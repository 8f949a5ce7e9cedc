"""Reads over HTTP, beside a bare FastAPI route and LitServe, under wrk on loopback.

EUPAS runs with its defaults: metrics on, and a log line for each request. The peers log nothing
and return bytes encoded beforehand. First-time reads ask a server that has just become ready for
each region of a large city once. Repeated reads cycle through the regions of a small one.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import httpx

from benchmarks import commands
from benchmarks.markdown import print_table
from eupas.model.storage.checkpoint import load_checkpoint
from tests import servers

CONNECTIONS = 16
MAX_CYCLED = 1_000
TITLES = {
    "embedding": "Embedding",
    "one": "Prediction, one region",
    "all": "Prediction, all",
    "forecast-one": "Forecast, one region",
    "forecast-all": "Forecast, all",
}
LUA = """
local ffi = require("ffi")
ffi.cdef("int kill(int, int); int getpid(void);")
local requests, n, once = {}, 0, false
function init(args)
  for line in io.lines(args[1]) do
    local method, path, body = line:match("(%u+) (%S+) (.*)")
    local headers = {["Content-Type"] = "application/json"}
    requests[#requests + 1] = wrk.format(method, path, headers, body ~= "" and body or nil)
  end
  once = args[2] == "once"
end
function request()
  n = n + 1
  if once and n == #requests then
    wrk.thread:stop()
    ffi.C.kill(ffi.C.getpid(), 2)  -- Or wrk would sit out its duration.
  end
  return requests[(n - 1) % #requests + 1]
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

    def run(self, url: str, requests: list[str], once: bool = False) -> tuple[float, float]:
        """Requests a second and the p99 in ms. Each request is a line `METHOD PATH BODY`."""
        script, lines = self.folder / "cycle.lua", self.folder / "requests"
        script.write_text(LUA)
        lines.write_text("\n".join(requests))
        options = ["-t1", f"-c{CONNECTIONS}", f"-d{600 if once else self.seconds}s", "-s", script]
        command = ["wrk", *options, url, "--", lines, "once" if once else "cycle"]
        output = subprocess.check_output(command, text=True)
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


def our_requests(ids: Sequence[str], target: str, dated: bool) -> dict[str, list[str]]:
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
    title: str,
    wrk: Wrk,
    measure: Callable[[list[str]], float],
    peers: dict[str, str],
    ours: dict[str, list[str]],
    options: argparse.Namespace,
) -> None:
    """`measure` gives our rate on some requests. The peers run in turn with it."""
    rows = {}
    for read, requests in ours.items():
        keys = range(min(len(requests), options.regions, MAX_CYCLED))
        theirs = {
            "Bare route": [f"{requests[0].split()[0]} /{read} "],
            "LitServe": [f'POST /predict {{"key": "{read} {n}"}}' for n in keys],
        }
        rates = [
            [measure(requests), *(wrk.run(url, theirs[name])[0] for name, url in peers.items())]
            for _ in range(options.rounds)
        ]
        eupas, *others = map(statistics.median, zip(*rates, strict=True))
        cells = [cell for rate in others for cell in (f"{rate:,.0f}", f"{eupas / rate:.2f}")]
        rows[TITLES[read]] = [f"{eupas:,.0f}", *cells]
    print_table(title, ["EUPAS", *(cell for name in peers for cell in (name, "Ratio"))], rows)


def first_time_rate(wrk: Wrk, checkpoint: Path, requests: list[str]) -> float:
    with servers.serve(checkpoint.absolute()) as eupas:
        eupas.http.get("/readyz").raise_for_status()
        rate = wrk.run(eupas.url, requests, once=True)[0]
        if 'result="hit"' in eupas.http.get("/metrics").text:
            raise SystemExit("A request was repeated.")
    return rate


def reads_of(checkpoint: Path, regions: int) -> dict[str, list[str]]:
    city = load_checkpoint(checkpoint).city
    target = next(iter(city.targets))
    return our_requests(city.ids[:regions], target, target in city.histories)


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
    parser.add_argument("--regions", type=int, default=180, help="of the small generated city")
    parser.add_argument("--large", type=int, default=20_000, help="regions, each read once")
    parser.add_argument("--checkpoint", type=Path, help="serve this as the large city")
    parser.add_argument("--litserve", metavar="PYTHON", help="an interpreter that has LitServe")
    parser.add_argument("--seconds", type=int, default=2, help="of each wrk run")
    parser.add_argument("--rounds", type=int, default=3, help="the median is reported")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        small = generated_checkpoint(folder / "small", options.regions)
        large = options.checkpoint or generated_checkpoint(folder / "large", options.large)
        eupas = stack.enter_context(servers.serve(small))
        ours = reads_of(small, MAX_CYCLED)
        answers, wrk = folder / "answers.json", Wrk(folder, options.seconds)
        answers.write_text(json.dumps(collect_answers(eupas.http, ours)))
        with ExitStack() as running:
            peers = {"Bare route": running.enter_context(peer(sys.executable, "bare", answers))}
            if python := options.litserve:
                peers["LitServe"] = running.enter_context(peer(python, "litserve", answers))
            each = {k: v for k, v in reads_of(large, options.large).items() if len(v) > 1}
            first = partial(first_time_rate, wrk, large)
            compare("First-time reads a second", wrk, first, peers, each, options)
            compare(
                "Repeated reads a second",
                wrk,
                lambda requests: wrk.run(eupas.url, requests)[0],
                peers,
                ours,
                options,
            )
        under_attack(wrk, eupas, ours)


if __name__ == "__main__":
    main()
