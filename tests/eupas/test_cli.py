"""The commands as users run them, each in a process of its own."""

import json
import signal
import subprocess
import sys

import httpx
import numpy as np
import pytest

from eupas.model.storage import store
from tests import needs, servers


def eupas(*arguments):
    command = [sys.executable, "-m", "eupas", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_manhattan_from_fetch_to_a_robustness_report(tmp_path):
    city, checkpoint = tmp_path / "city", tmp_path / "checkpoint"
    eupas(
        "fetch", "manhattan", "-o", city, "--mirror", needs.shared("benchmarks")
    ).check_returncode()
    eupas("train", city, "-o", checkpoint).check_returncode()
    evaluation = json.loads(eupas("evaluate", checkpoint, "--json").stdout)
    with servers.serve(checkpoint) as server:
        assert len(server.http.get("/regions/17/embedding").json()["embedding"]) == 96
        assert server.http.get("/model").json()["evaluation"]["targets"] == evaluation["targets"]
        report = servers.finished(server.http, server.http.post("/robustness/pgd", json={}))
        for target, published in (("crime", 58.56), ("checkin", 251.7)):
            rows = server.http.post(f"/predict/{target}", json={}).json()["predictions"]
            mae = np.mean([abs(row["median"] - row["observed"]) for row in rows])
            task = report["tasks"][target]
            assert mae == pytest.approx(task["clean"]["mae"])
            assert mae < min(published, task["attacked"]["mae"])


def test_evaluate_shows_the_baselines_and_says_that_the_city_is_synthetic(checkpoint_dir):
    shown = eupas("evaluate", checkpoint_dir).stdout
    for text in ("synthetic", "ridge", "neighbours' mean", "spatial", "cover", "Moran", "NMI"):
        assert text in shown


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--model", "mvur"], "Did you mean 'mvure'?"),
        (["--epochs", 0], "Cannot set epochs to 0"),
        (["--set", "defense=0"], "Did you mean 'defence'?"),
        (["-o", needs.ROOT], "Will not overwrite"),
        ([], "is not a city"),
    ],
)
def test_a_mistake_gets_one_line(tmp_path, options, message):
    result = eupas("train", tmp_path, "-o", tmp_path / "out", *options)
    assert result.returncode == 1
    assert message in result.stderr
    assert result.stderr.count("\n") == 1


def test_an_interrupted_or_diverged_run_leaves_the_checkpoint(tmp_path):
    city, checkpoint = tmp_path / "city", tmp_path / "checkpoint"
    eupas("generate", "-o", city, "--regions", 20).check_returncode()
    digest = store.write(checkpoint, "checkpoint", store.Contents({}, {}))
    assert (
        "diverged" in eupas("train", city, "-o", checkpoint, "--set", "learning_rate=1e12").stderr
    )
    command = [sys.executable, "-m", "eupas", "train", city, "-o", checkpoint, "--epochs", 100_000]
    with servers.running(["env", "FORCE_COLOR=1", "TERM=xterm", *command]) as process:
        process.wait_for_log("Training")
        process.popen.send_signal(signal.SIGINT)
        assert process.popen.wait(60)
    assert store.read(checkpoint, "checkpoint")[1] == digest


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "eupas", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"torch", "numpy", "pydantic", "httpx"}


LIBRARY = """
import eupas
areas = eupas.generate(12).to_frame()
city = eupas.build(regions=areas, targets={"crime": areas["observed.crime"]})
eupas.train(city, epochs=1, defence=0).save("checkpoint")
model = eupas.load("checkpoint")
print(eupas.__file__, len(areas.join(eupas.to_frame(model.predict("crime"))).dropna()))
assert model._repr_html_() and model.to_frame(2).crs and eupas.plot_attack
"""


def test_the_demo_and_the_library_run_from_the_built_wheel_outside_the_checkout(tmp_path):
    def python(*arguments):
        subprocess.run([sys.executable, "-m", *map(str, arguments)], check=True, cwd=tmp_path)

    python("build", "--no-isolation", "--outdir", tmp_path, needs.ROOT)
    site = tmp_path / "site"
    python("pip", "install", "--no-deps", "--no-index", "--target", site, *tmp_path.glob("*.whl"))
    port = servers.free_port()
    # Without `site`, Python skips the editable install and sees the wheel's packages alone.
    libraries = [path for path in sys.path if path.endswith("-packages")]
    path = f"PYTHONPATH={':'.join([str(site), *libraries])}"
    command = ["env", path, sys.executable, "-SP", site / "bin" / "eupas", "demo", "--port", port]
    with servers.running(command) as demo:
        demo.wait_for_log("Try: ")
        assert f"http://127.0.0.1:{port}/predict/crime" in demo.log
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as http:
            assert len(http.post("/predict/crime").json()["predictions"]) == 200
            assert http.get("/model").json()["synthetic"]
            assert "<html" in http.get("/").text
    assert (site / "eupas/training/datasets/benchmarks.toml").is_file()
    assert (site / "eupas/py.typed").is_file()
    command = ["env", path, sys.executable, "-SP", "-c", LIBRARY]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.stderr, done.stdout) == ("", f"{site}/eupas/__init__.py 12\n")
