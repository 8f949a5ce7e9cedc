"""`eupas init` and `eupas build`, and the way from raw files to served predictions."""

import json
import math
import re
import shlex
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from typer.testing import CliRunner

from eupas.cli import cli
from eupas.model.storage import store
from eupas.model.storage.city import load_city
from tests import needs, servers
from tests.training.ingest.town import Town

FEW_EPOCHS = ("--epochs", "10")


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def eupas(*arguments):
    return CliRunner().invoke(cli, arguments, catch_exceptions=False).stdout


def process(*arguments):
    command = [sys.executable, "-m", "eupas", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def link_samples(city, folder):
    for file in needs.shared(f"samples/{city}").iterdir():
        (folder / file.name).symlink_to(file.resolve())


def test_json_is_all_that_is_printed_and_is_stored_with_the_city(here):
    Town(here).spec()
    report = json.loads(process("build", "city.toml", "-o", "city", "--json").stdout)
    assert report == load_city(here / "city").report
    assert (report["regions"], report["inputs"]["trips"]["placed"]) == (12, 3)
    assert "filtered" not in report["inputs"]["trips"]


def test_a_failed_build_says_why_and_leaves_the_city_whole(here):
    town = Town(here)
    eupas("build", str(town.spec()), "-o", "city")
    before = store.read(here / "city", "city")[1]
    town.write("trips.csv", "from,to\n98,99\n")
    failed = process("build", "city.toml", "-o", "city")
    assert failed.returncode == 1
    assert "Error: trips: No row of trips.csv was placed" in failed.stderr
    assert store.read(here / "city", "city")[1] == before


def test_init_writes_paths_from_its_output_and_replaces_nothing_unasked(here):
    Town(here)
    init = shlex.split("init --regions areas.geojson --trips 'tr*.csv' --pois pois.csv -o a/b.toml")
    eupas(*init)
    assert "12 regions" in eupas("build", "a/b.toml", "-o", "city")
    assert "--force" in process(*init).stderr
    assert "NAME=FILE" in process(*init, "--force", "--target", "pois.csv").stderr


def test_the_tutorial(here):
    link_samples("nyc", here)
    page = (needs.ROOT / "docs/tutorial.md").read_text(encoding="utf-8")

    def blocks(language):
        return re.findall(f"```{language}\n(.*?)```", page, re.DOTALL)

    lines = "".join(blocks("sh")).replace("\\\n", "").splitlines()
    init, build, train, evaluate, forecast, serve, *requests, rebuild, retrain, compare = (
        shlex.split(line)[1:] for line in lines
    )
    written, added = blocks("toml")

    eupas(*init)
    spec = (here / "city.toml").read_text()
    assert written in spec
    (here / "city.toml").write_text(f"{spec}\n{added}")
    assert [eupas(*build)] == blocks("text")
    eupas(*train, *FEW_EPOCHS)
    assert float(re.search(r"Forecast / recorded +(\S+)", eupas(*evaluate))[1]) < 0.8
    assert "2021-01-01 to 2021-03-31" in eupas(*forecast)
    with servers.serve(here / serve[-1]) as server:
        crime, predicted = (
            server.http.post(urlsplit(url).path, json=json.loads(body)).json()
            for url, _, body in requests
        )
        # These include the islands, and zones with no trip.
        everywhere = server.http.post("/predict/crime", json={}).json()["predictions"]
    assert [entry["region_id"] for entry in crime["sums"]] == ["61", "161"]
    brooklyn = predicted["predictions"]
    assert brooklyn[0]["observed"] > 0 and brooklyn[1]["observed"] is None
    assert brooklyn[1]["lower"] <= brooklyn[1]["prediction"] <= brooklyn[1]["upper"]
    assert sum(entry["observed"] for entry in everywhere) == 23_567
    assert all(math.isfinite(entry["prediction"]) for entry in everywhere)
    eupas(*rebuild)
    eupas(*retrain, *FEW_EPOCHS)
    assert re.search(r"Recorded in 180 months from 2006-01-01 +23,567 +23,567", eupas(*compare))


def test_chicago_from_raw_files_to_predictions(here):
    link_samples("chicago", here)
    eupas(
        *("init", "--regions", "Boundaries - Community Areas (current).geojson"),
        *("--trips", "202004-divvy-tripdata.zip", "--pois", "POI_Chicago-2018.xls"),
        *("--table", "food=Food_Inspections.csv", "--target", "crime=Crimes_-_2001_to_Present.csv"),
    )
    report = json.loads(eupas("build", "city.toml", "-o", "city", "--json"))
    placed = {name: entry["placed"] for name, entry in report["inputs"].items()}
    assert placed == {"trips": 83_258, "pois": 4_664, "food": 551, "crime": 10_000}
    eupas("train", "city", "-o", "checkpoint", *FEW_EPOCHS)
    with servers.serve(here / "checkpoint") as server:
        answers = server.http.post("/predict/crime", json={}).json()["predictions"]
        [empty] = report["empty"]
        embedding = server.http.get(f"/regions/{empty}/embedding").json()["embedding"]
    assert len(answers) == 77 and sum(entry["observed"] for entry in answers) == 10_000
    assert all(map(math.isfinite, [*embedding, *(entry["prediction"] for entry in answers)]))
