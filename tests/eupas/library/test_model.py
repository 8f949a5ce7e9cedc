"""Training, saving and loading, and living inside someone else's process."""

import logging
import os
import pickle
import random
import signal
import sys
import traceback
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import threadpoolctl
import torch
from typer.testing import CliRunner

import eupas
from eupas.cli import cli
from eupas.model.questions.registry import PREDICT
from eupas.model.storage import store
from eupas.model.threads import LOCK
from tests.model.questions.examples import EACH, SCENARIO, request_for
from tests.needs import ROOT


@pytest.fixture(scope="module")
def small():
    return eupas.generate(24)


def quick(city, seed=0, **options):
    return eupas.train(city, seed=seed, epochs=4, defence=0, device="cpu", **options)


@pytest.fixture(scope="module")
def trained(small):
    return quick(small)


def requests(city):
    return [*((question, request_for(question, city)) for question in EACH), (PREDICT, SCENARIO)]


def test_a_loaded_model_gives_identical_answers(trained, tmp_path):
    trained.save(tmp_path / "checkpoint")
    loaded = eupas.load(str(tmp_path / "checkpoint"), device="cpu")
    for asked in requests(trained.city.data):
        assert loaded.ask(*asked) == trained.ask(*asked)
    assert loaded.model().checkpoint == store.read_digest(tmp_path / "checkpoint", "checkpoint")
    assert loaded.to_frame(3).equals(trained.to_frame(3))
    assert pickle.loads(pickle.dumps(loaded)).explain("crime", 7) == trained.explain("crime", 7)


def test_the_command_line_makes_the_same_checkpoint(small, trained, tmp_path):
    small.save(tmp_path / "city")
    options = ["--epochs", "4", "--set", "defence=0", "--device", "cpu"]
    done = CliRunner().invoke(cli, ["train", f"{tmp_path}/city", "-o", f"{tmp_path}/out", *options])
    assert f"Wrote checkpoint {trained.model().checkpoint}" in done.stdout
    assert quick(tmp_path / "city").model() == trained.model()


def host_state():
    return (
        list(warnings.filters),
        [(pool["filepath"], pool["num_threads"]) for pool in threadpoolctl.threadpool_info()],
        (torch.get_num_threads(), torch.is_grad_enabled(), torch.get_rng_state().tolist()),
        (random.getstate(), np.random.get_state()[1].tolist(), np.geterr()),  # noqa: NPY002
        (dict(os.environ), sys.stdout, sys.stderr, signal.getsignal(signal.SIGINT)),
        list(logging.root.handlers),
    )


def test_threads_and_models_disturb_neither_each_other_nor_the_host(small, trained, model, capfd):
    work = [(m, asked) for m in (trained, model) for asked in requests(m.city.data)]
    alone = [m.ask(*asked) for m, asked in work]
    other = quick(small, seed=1).model()
    fresh = {m: eupas.Model(m.checkpoint, device="cpu") for m in (trained, model)}
    interval = sys.getswitchinterval()
    with threadpoolctl.threadpool_limits(2, "blas"), ThreadPoolExecutor(6) as pool:
        before = host_state()
        sys.setswitchinterval(1e-4)
        try:
            trainings = [pool.submit(quick, small, seed) for seed in (0, 1)]
            clusters = [pool.submit(fresh[m].land_use, 4) for m in (trained, model) * 2]
            together = list(pool.map(lambda job: fresh[job[0]].ask(*job[1]), work))
            assert [future.result().model() for future in trainings] == [trained.model(), other]
            assert clusters[0].result() == clusters[2].result() != clusters[3].result()
        finally:
            sys.setswitchinterval(interval)
        assert host_state() == before
    assert together == alone
    assert capfd.readouterr() == ("", "")


def test_the_warning_filters_are_only_changed_in_turn(small, trained, monkeypatch):
    """The test above meets such a race only now and then."""

    def work():
        model = eupas.Model(quick(small).checkpoint, device="cpu")
        for asked in requests(small.data):
            model.ask(*asked)
        eupas.to_frame(model.predict("crime"))
        eupas.build(regions=small.to_frame(), targets={"y": model.to_frame(3)["crime_observed"]})

    def enter(context, enter=warnings.catch_warnings.__enter__):
        if not LOCK._is_owned():
            frames = traceback.extract_stack()
            callers.update(f"{f.filename}:{f.lineno}" for f in frames if in_source(f.filename))
        return enter(context)

    def in_source(path):
        return "site-packages" not in path and path != __file__ and path.startswith(str(ROOT))

    work()  # Imports take turns by a lock of their own.
    callers = set()
    monkeypatch.setattr(warnings.catch_warnings, "__enter__", enter)
    work()
    assert not callers


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_the_callers_torch_mode_changes_nothing(small, trained, mode):
    with mode():
        again = quick(small)
        assert again.explain("crime", 7) == trained.explain("crime", 7)
        assert not torch.is_grad_enabled()


def test_changing_an_answer_changes_no_later_one(model):
    card, effects = model.model().model_dump(), model.effects("crime").model_dump()
    model.effects("crime").effects.clear()
    model.evaluation().targets.clear()
    frame = model.to_frame(3)
    before = frame.copy()
    frame.iloc[0] = frame.iloc[1]
    assert (model.model().model_dump(), model.effects("crime").model_dump()) == (card, effects)
    assert model.to_frame(3).equals(before)


def test_an_answer_is_computed_once_unless_it_is_too_large_to_keep(model, monkeypatch):
    for kept_bytes, computed_again in ((2**20, False), (10, True)):
        monkeypatch.setattr("eupas.library.model._KEPT_BYTES", kept_bytes)
        heard = []
        fresh = eupas.Model(model.checkpoint, progress=heard.append)
        first = fresh.land_use(3)
        heard.clear()
        assert fresh.land_use(3) == first and bool(heard) == computed_again


def test_a_citys_frame_has_what_was_recorded(model):
    frame, regions = model.city.to_frame(), eupas.to_frame(model.regions())
    columns = ["name", "district", "observed.crime", "attributes.population", "totals.pois"]
    assert frame[columns].equals(regions[columns]) and frame.crs == "EPSG:4326"


def test_forecasts_are_written_for_the_targets_asked(model, tmp_path):
    assert model.export_forecasts(tmp_path / "f.csv", "crime", horizon=2) == 120
    assert len((tmp_path / "f.csv").read_text().splitlines()) == 121


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda city, folder: eupas.train(city.data.ids), "city: .* not tuple"),
        (lambda city, folder: eupas.train(city, "mvur"), "Did you mean 'mvure'"),
        (lambda city, folder: eupas.train(city, defense=0), "Did you mean 'defence'"),
        (lambda city, folder: eupas.train(city, seed=-1), "Cannot set seed to -1"),
        (lambda city, folder: eupas.train(city, device="gpu"), "device: .*'auto', 'cpu', 'cuda'"),
        (lambda city, folder: eupas.train(city, progress="no"), "progress: Give True, False"),
        (lambda city, folder: eupas.train(folder), "is a checkpoint, not a city"),
        (lambda city, folder: eupas.load(folder / "absent"), "absent is not a checkpoint"),
        (lambda city, folder: eupas.load(None), "folder: Give a path, and not NoneType"),
        (lambda city, folder: city.save(""), "folder: Give a path, and not ''"),
        (lambda city, folder: city.save(folder), "Will not overwrite"),
        (lambda city, folder: eupas.generate(2.5), "regions: Give a whole number"),
        (lambda city, folder: eupas.build("absent.toml"), "absent.toml is not a file"),
    ],
)
def test_a_mistake_is_the_packages_own_error(small, checkpoint_dir, call, message):
    with pytest.raises(eupas.EupasError, match=message):
        call(small, checkpoint_dir)


def test_loading_a_city_as_a_model_says_what_opens_it(small, tmp_path):
    small.save(tmp_path)
    with pytest.raises(eupas.EupasError, match=r"is a city.*`eupas\.load_city`"):
        eupas.load(tmp_path)


def test_a_missing_package_is_named(model, monkeypatch):
    monkeypatch.setitem(sys.modules, "geopandas", None)
    with pytest.raises(eupas.EupasError, match="pip install geopandas"):
        model.to_frame(3)
    assert len(model.to_frame(3, geometry=False)) == 60
